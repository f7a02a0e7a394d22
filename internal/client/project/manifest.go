package project

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	commonsKey     = "commons"
	nameKey        = "name"
	floorKey       = "min_confidence"
	keepPromptsKey = "keep_prompts"
)

var manifestKeys = []string{
	skill.InCollections, skill.InSkills, skill.InExclude, commonsKey, nameKey, floorKey, keepPromptsKey,
}

// Manifest is a skillgraph.yaml.
type Manifest struct {
	file
	// lists holds what is under each key that is given.
	lists   map[string]list
	commons *bool
	// settings is the rest. Its name is empty unless it is given.
	settings client.Project
}

type list struct {
	key, value *yaml.Node
	items      []*yaml.Node
}

func readManifest(path string) (*Manifest, error) {
	f, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if line := f.firstMarker(); line > 0 {
		return nil, f.refuse(line, "it has git's conflict markers; keep the lines that you want, and delete the markers")
	}
	m := &Manifest{file: f}
	return m, m.parse()
}

// Names returns those under a key.
func (m *Manifest) Names(key string) (names []string) {
	for _, item := range m.lists[key].items {
		names = append(names, strings.TrimSpace(item.Value))
	}
	return names
}

// Commons reports whether the commons is in the scope.
func (m *Manifest) Commons() bool { return skill.Allows(m.commons) }

func (m *Manifest) parse() error {
	m.lists = map[string]list{}
	m.commons = nil
	m.settings = client.Project{}
	nodes, err := m.mapping()
	if err != nil {
		return err
	}
	for pair := range slices.Chunk(nodes, 2) {
		l := list{key: pair[0], value: pair[1]}
		name := strings.ReplaceAll(strings.ToLower(pair[0].Value), "-", "_")
		if first, given := m.lists[name]; given {
			return m.refuse(l.key.Line, "%s is also given on line %d; join the two", name, first.key.Line)
		}
		switch {
		case !slices.Contains(manifestKeys, name):
			err = m.unknownKey(l.key)
		case name == commonsKey:
			m.commons = new(bool)
			*m.commons, err = m.flag(name, l.value)
		case name == keepPromptsKey:
			m.settings.KeepPrompts, err = m.flag(name, l.value)
		case name == floorKey:
			err = m.readFloor(l.value)
		case name == nameKey:
			err = m.readName(l.value)
		default:
			l.items, err = m.items(name, l.value)
		}
		m.lists[name] = l
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *Manifest) unknownKey(key *yaml.Node) error {
	name := strings.ToLower(skill.Shorten(key.Value, skill.MaxNameLength))
	if slices.Contains([]string{"url", "server", "registry", "host", "token"}, name) {
		return m.refuse(key.Line,
			"%s does not belong here, since a cloned repository must not choose where a token goes; use `skillgraph login`",
			name)
	}
	nearest := slices.MinFunc(manifestKeys, func(a, b string) int {
		return levenshtein.ComputeDistance(name, a) - levenshtein.ComputeDistance(name, b)
	})
	if levenshtein.ComputeDistance(name, nearest) <= len(nearest)/2 {
		return m.refuse(key.Line, "there is no key %s; did you mean %q?", skill.Quote(key.Value), nearest)
	}
	return m.refuse(key.Line, "there is no key %s; the keys are %s", skill.Quote(key.Value),
		strings.Join(manifestKeys, ", "))
}

func (m *Manifest) readFloor(value *yaml.Node) error {
	floor, err := strconv.ParseFloat(strings.Replace(value.Value, ",", ".", 1), 64)
	m.settings.Floor = &floor
	if err == nil && 0 <= floor && floor <= 1 {
		return nil
	}
	return m.refuse(value.Line, "%s is %s; write a number from 0 to 1, such as 0.4", floorKey, skill.Quote(value.Value))
}

func (m *Manifest) readName(value *yaml.Node) error {
	m.settings.Name = strings.TrimSpace(value.Value)
	if use := (skill.Use{Project: m.settings.Name}); value.Kind != yaml.ScalarNode || use.Validate() != nil {
		return m.refuse(value.Line, "name must be one line of at most %d characters", skill.MaxLabelLength)
	}
	return nil
}

// items reads a list, or one name alone.
func (m *Manifest) items(key string, value *yaml.Node) (items []*yaml.Node, _ error) {
	all := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		all = value.Content
	}
	for _, item := range all {
		switch {
		case item.Kind == yaml.MappingNode && len(item.Content) == 2 && item.Content[1].Value != "":
			return nil, m.refuse(item.Line, "write %s:%s without a space after the colon", item.Content[0].Value,
				item.Content[1].Value)
		case item.Kind != yaml.ScalarNode:
			return nil, m.refuse(item.Line, "%s must be a list of names, as in [a, b]", key)
		case item == value && strings.Contains(item.Value, ","):
			return nil, m.refuse(item.Line, "put the names of %s in brackets: [%s]", key,
				skill.Shorten(item.Value, skill.MaxNameLength))
		case item == value && strings.HasPrefix(item.Value, "-"):
			return nil, m.refuse(item.Line, "put a space after each dash of the list")
		case strings.TrimSpace(item.Value) != "":
			items = append(items, item)
		}
	}
	return items, nil
}
