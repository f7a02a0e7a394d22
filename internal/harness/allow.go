package harness

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/skillgraph/skillgraph/internal/mirror"
)

var (
	// cacheCommands change nothing in the registry, and write only to Skillgraph's cache.
	cacheCommands = []string{"get", "match", "list", "path"}
	// readCommands add one that stays in a sandbox, since its --output makes a file. It reads from the cache there.
	readCommands = append(slices.Clip(cacheCommands), "file")
)

// An allowList is a list in a harness's settings, and the rules that it gets.
type allowList struct {
	section, name string
	rules         []string
}

func rulesFor(form string, commands ...string) (rules []string) {
	for _, command := range commands {
		rules = append(rules, fmt.Sprintf(form, command))
	}
	return rules
}

const rulesHeader = "# Written by `skillgraph install --allow`. `skillgraph uninstall` removes it.\n"

// Allow lets the agent run the commands that only read, without asking, and those that need the server outside its sandbox.
// Where no file does that, the advice says what does.
func (t Target) Allow() (results []mirror.Result, advice string, err error) {
	if t.rulesFile == "" && t.allowLists == nil || t.Project && t.allowAdvice != "" {
		return nil, t.allowAdvice, nil
	}
	result, err := t.setAllowed(true)
	return []mirror.Result{result}, "", err
}

func (t Target) setAllowed(allowed bool) (mirror.Result, error) {
	if t.rulesFile != "" {
		return rewrite(filepath.Join(t.folder(), t.rulesFile), true, func(file []byte) ([]byte, error) { return t.withRules(file, allowed) })
	}
	return rewrite(t.extensionPath(), false, func(file []byte) ([]byte, error) {
		return t.settings().edit(file, allowed, func(e editor) (err error) {
			// They go only if all are there. Fewer were typed or chosen by the user.
			complete := !slices.ContainsFunc(t.allowLists, func(l allowList) bool { return !l.isIn(e) })
			for _, l := range t.allowLists {
				if allowed {
					err = errors.Join(err, l.add(e))
				} else if complete {
					l.remove(e)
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
	return []byte(rulesHeader + t.rules), nil
}

func (l allowList) missingFrom(list *hujson.Value) []string {
	return slices.DeleteFunc(slices.Clone(l.rules), func(rule string) bool {
		return slices.ContainsFunc(entriesOf(list), func(e entry) bool { return textOf(e.value) == rule })
	})
}

func (l allowList) add(e editor) error {
	list, err := e.list(l.section, l.name)
	if err != nil {
		return err
	}
	for _, rule := range l.missingFrom(list) {
		err = errors.Join(err, e.append(list, rule))
	}
	return err
}

func (l allowList) isIn(e editor) bool {
	list := e.root.Find("/" + l.section + "/" + l.name)
	return list != nil && len(l.missingFrom(list)) == 0
}

func (l allowList) remove(e editor) {
	e.removeFromList(l.section, l.name, func(v *hujson.Value) bool { return slices.Contains(l.rules, textOf(v)) })
}
