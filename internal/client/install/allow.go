package install

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
)

const rulesHeader = "# Written by `skillgraph install --allow`. `skillgraph uninstall` removes it.\n"

// Allow lets the agent run the commands that only read, without asking,
// and those that need the server outside its sandbox.
// Where no file does that, the advice says what does.
func (t Target) Allow() (results []skilldir.Result, advice string, err error) {
	if t.RulesFile == "" && t.AllowLists == nil || t.Project && t.AllowAdvice != "" {
		return nil, t.AllowAdvice, nil
	}
	result, err := t.setAllowed(true)
	return []skilldir.Result{result}, "", err
}

func (t Target) setAllowed(allowed bool) (skilldir.Result, error) {
	if t.RulesFile != "" {
		return rewrite(filepath.Join(t.Folder(), t.RulesFile), true, func(file []byte) ([]byte, error) {
			return t.withRules(file, allowed)
		})
	}
	if allowed {
		return t.addToLists()
	}
	return t.removeFromLists()
}

// ownRulesPath lists the rules that the user had written before the first install added the rest.
// An uninstall leaves those.
func (t Target) ownRulesPath() string { return filepath.Join(t.Folder(), "skillgraph-own-rules.txt") }

func (t Target) editSettings(adding bool, change func(editor) error) (skilldir.Result, error) {
	return rewrite(t.ExtensionPath(), false, func(file []byte) ([]byte, error) {
		return t.settings().edit(file, adding, change)
	})
}

func (t Target) addToLists() (skilldir.Result, error) {
	var own []string
	result, err := t.editSettings(true, func(e editor) error {
		own = nil // the edit may be tried more than once
		for _, l := range t.AllowLists {
			had, err := e.addRules(l)
			if err != nil {
				return err
			}
			own = append(own, had...)
		}
		return nil
	})
	if _, unwritten := os.Stat(t.ownRulesPath()); err != nil || unwritten == nil {
		return result, err
	}
	return result, safefile.Write(t.ownRulesPath(), safefile.Shared,
		[]byte(rulesHeader+strings.Join(append(own, ""), "\n")))
}

// removeFromLists removes rules only if all are there. Fewer were typed or chosen by the user.
func (t Target) removeFromLists() (skilldir.Result, error) {
	text, err := safefile.Read(t.ownRulesPath())
	if err != nil {
		return skilldir.Result{}, err
	}
	own := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\r' || r == '\n' })
	result, err := t.editSettings(false, func(e editor) error {
		if slices.ContainsFunc(t.AllowLists, func(l harness.AllowList) bool { return !e.hasRules(l) }) {
			return nil
		}
		for _, l := range t.AllowLists {
			e.removeFromList(l.Section, l.Name, func(v *hujson.Value) bool {
				return slices.Contains(l.Rules, textOf(v)) && !slices.Contains(own, textOf(v))
			})
		}
		return nil
	})
	if err != nil || text == nil {
		return result, err
	}
	return result, os.Remove(t.ownRulesPath())
}

func (t Target) withRules(file []byte, allowed bool) ([]byte, error) {
	switch foreign := len(file) > 0 && !bytes.HasPrefix(file, []byte(rulesHeader[:len(rulesHeader)-1])); {
	case foreign && allowed:
		return nil, errForeignFile
	case foreign:
		return file, nil
	case !allowed:
		return nil, nil
	}
	return []byte(rulesHeader + t.Rules), nil
}

func holds(list *hujson.Value, rule string) bool {
	return slices.ContainsFunc(entriesOf(list), func(e entry) bool { return textOf(e.value) == rule })
}

// addRules returns those that were there already.
func (e editor) addRules(l harness.AllowList) (had []string, _ error) {
	list, err := e.list(l.Section, l.Name)
	if err != nil {
		return nil, err
	}
	for _, rule := range l.Rules {
		if holds(list, rule) {
			had = append(had, rule)
		} else if err := e.append(list, rule); err != nil {
			return nil, err
		}
	}
	return had, nil
}

func (e editor) hasRules(l harness.AllowList) bool {
	list := e.root.Find("/" + l.Section + "/" + l.Name)
	return list != nil && !slices.ContainsFunc(l.Rules, func(rule string) bool { return !holds(list, rule) })
}
