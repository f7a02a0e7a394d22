package install

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/skillgraph/skillgraph/internal/harness"
	"github.com/skillgraph/skillgraph/internal/mirror"
)

const rulesHeader = "# Written by `skillgraph install --allow`. `skillgraph uninstall` removes it.\n"

// Allow lets the agent run the commands that only read, without asking, and those that need the server outside its sandbox.
// Where no file does that, the advice says what does.
func (t Target) Allow() (results []mirror.Result, advice string, err error) {
	if t.RulesFile == "" && t.AllowLists == nil || t.Project && t.AllowAdvice != "" {
		return nil, t.AllowAdvice, nil
	}
	result, err := t.setAllowed(true)
	return []mirror.Result{result}, "", err
}

func (t Target) setAllowed(allowed bool) (mirror.Result, error) {
	if t.RulesFile != "" {
		return rewrite(filepath.Join(t.Folder(), t.RulesFile), true, func(file []byte) ([]byte, error) { return t.withRules(file, allowed) })
	}
	return rewrite(t.ExtensionPath(), false, func(file []byte) ([]byte, error) {
		return t.settings().edit(file, allowed, func(e editor) (err error) {
			// They go only if all are there. Fewer were typed or chosen by the user.
			complete := !slices.ContainsFunc(t.AllowLists, func(l harness.AllowList) bool { return !e.hasRules(l) })
			for _, l := range t.AllowLists {
				if allowed {
					err = errors.Join(err, e.addRules(l))
				} else if complete {
					e.removeRules(l)
				}
			}
			return err
		})
	})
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

func missingRules(l harness.AllowList, list *hujson.Value) []string {
	return slices.DeleteFunc(slices.Clone(l.Rules), func(rule string) bool {
		return slices.ContainsFunc(entriesOf(list), func(e entry) bool { return textOf(e.value) == rule })
	})
}

func (e editor) addRules(l harness.AllowList) error {
	list, err := e.list(l.Section, l.Name)
	if err != nil {
		return err
	}
	for _, rule := range missingRules(l, list) {
		err = errors.Join(err, e.append(list, rule))
	}
	return err
}

func (e editor) hasRules(l harness.AllowList) bool {
	list := e.root.Find("/" + l.Section + "/" + l.Name)
	return list != nil && len(missingRules(l, list)) == 0
}

func (e editor) removeRules(l harness.AllowList) {
	e.removeFromList(l.Section, l.Name, func(v *hujson.Value) bool { return slices.Contains(l.Rules, textOf(v)) })
}
