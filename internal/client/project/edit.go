package project

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// The manifest is edited as text, at the places that the parser gives, so that comments and layout stay as they are.

// Add puts a name last under a key. It reports false if it is there already.
func (m *Manifest) Add(key, name string) (added bool, _ error) {
	if slices.ContainsFunc(m.Names(key), func(have string) bool { return skill.SameName(have, name) }) {
		return false, nil
	}
	want := append(m.Names(key), name)
	written := scalar(name)
	switch l, given := m.lists[key]; {
	case !given:
		m.append(key + ":\n  - " + written)
	case l.value.Kind == yaml.SequenceNode && l.value.Style&yaml.FlowStyle == 0:
		last := l.value.Content[len(l.value.Content)-1]
		indent := strings.Repeat(" ", l.value.Column-1)
		m.replace(m.lineEnd(m.start(last)), 0, "\n"+indent+"- "+written)
	case l.value.Kind == yaml.SequenceNode && len(l.items) > 0:
		m.replace(m.end(l.items[len(l.items)-1]), 0, ", "+written)
	case l.value.Kind == yaml.SequenceNode:
		m.replace(m.start(l.value)+len("["), 0, written)
	case len(l.items) == 0:
		m.replace(m.lineEnd(m.start(l.key)), 0, "\n  - "+written)
	default:
		from, to := m.start(l.value), m.end(l.value)
		m.replace(from, to-from, "["+m.text[from:to]+", "+written+"]")
	}
	return true, m.check(key, want)
}

var (
	commaAfter  = lazy.Regexp(`^[ \t]*,[ \t]*`)
	commaBefore = lazy.Regexp(`,[ \t]*$`)
)

// Remove takes the names that match from under a key, and returns them. A comment beside one stays.
func (m *Manifest) Remove(key string, matches func(name string) bool) (removed []string, _ error) {
	for {
		l := m.lists[key]
		names := m.Names(key)
		at := slices.IndexFunc(names, matches)
		if at < 0 {
			return removed, nil
		}
		removed = append(removed, names[at])
		from, to := m.start(l.items[at]), m.end(l.items[at])
		lineStart := strings.LastIndexByte(m.text[:from], '\n') + 1
		lineEnd := m.lineEnd(to)
		switch after := commaAfter().FindString(m.text[to:]); {
		case l.value.Kind == yaml.SequenceNode && l.value.Style&yaml.FlowStyle == 0:
			from = lineStart + strings.LastIndexByte(m.text[lineStart:from], '-')
			to = lineEnd - len(strings.TrimLeft(m.text[to:lineEnd], " \t"))
		case after != "":
			to += len(after)
		default:
			from -= len(commaBefore().FindString(m.text[:from]))
		}
		if strings.TrimSpace(m.text[lineStart:from]+m.text[to:lineEnd]) == "" {
			from, to = lineStart, min(len(m.text), lineEnd+1)
		}
		m.replace(from, to-from, "")
		if err := m.check(key, slices.Delete(names, at, at+1)); err != nil {
			return nil, err
		}
	}
}

// SetCommons puts the commons in the scope, or takes it out. It reports whether that is a change.
func (m *Manifest) SetCommons(in bool) (changed bool, _ error) {
	if m.Commons() == in {
		return false, nil
	}
	if l, given := m.lists[commonsKey]; given {
		m.replace(m.start(l.value), m.end(l.value)-m.start(l.value), strconv.FormatBool(in))
	} else {
		m.append(commonsKey + ": " + strconv.FormatBool(in))
	}
	return true, m.check(skill.InSkills, m.Names(skill.InSkills))
}

// begin gives a manifest that does not exist yet its first line.
func (m *Manifest) begin() error {
	if !exists(m.Path) {
		m.text = "# The skills of this folder, from the Skillgraph registry. `skillgraph use` adds to it.\n"
	}
	return m.parse()
}

// check reads the edited text back, and fails unless a key has the names that were meant.
func (m *Manifest) check(key string, want []string) error {
	if m.parse() != nil || !slices.Equal(m.Names(key), want) {
		return skill.Errorf(skill.Invalid,
			"%s is laid out in a way that cannot be edited safely, so it was left as it is; change it by hand", m.Path)
	}
	return nil
}

var plainName = lazy.Regexp(`^\pL[\pL\pN\pM_.-]*(?::[\pL\pN][\pL\pN\pM_.-]*)?$`)

func scalar(name string) string {
	if plainName().MatchString(name) && !slices.Contains([]string{"null", "true", "false"}, strings.ToLower(name)) {
		return name
	}
	return strconv.Quote(name)
}

func (m *Manifest) append(lines string) {
	if m.text != "" && !strings.HasSuffix(m.text, "\n") {
		m.text += "\n"
	}
	m.text += lines + "\n"
}

func (m *Manifest) replace(at, length int, with string) {
	m.text = m.text[:at] + with + m.text[at+length:]
}

// start is the offset of a node. The parser counts columns in characters.
func (m *Manifest) start(node *yaml.Node) (offset int) {
	for range node.Line - 1 {
		offset = min(len(m.text), m.lineEnd(offset)+1)
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(m.text[offset:])
		offset += size
	}
	return offset
}

// end is the offset after a scalar of one line.
func (m *Manifest) end(node *yaml.Node) int {
	length := len(node.Value)
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		length += 2
	}
	return min(len(m.text), m.start(node)+length)
}

func (m *Manifest) lineEnd(offset int) int {
	line, _, _ := strings.Cut(m.text[offset:], "\n")
	return offset + len(line)
}
