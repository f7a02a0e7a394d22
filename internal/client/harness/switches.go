package harness

import (
	"bytes"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// switches are the settings by which a person keeps some of a harness's own skills from its model.
// One in any file counts, whatever another says: at worst the hook then describes a skill that the agent has.
type switches struct {
	// names are patterns of the skills' names, and paths lead to their folders or to their SKILL.md.
	names, paths []string
}

func (s switches) hide(d NativeDocument, plugin string) bool {
	names := []string{d.Name, filepath.Base(d.Folder), plugin + ":" + d.Name, plugin + ":" + filepath.Base(d.Folder)}
	for _, pattern := range s.names {
		for _, name := range names {
			if matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name)); matched {
				return true
			}
		}
	}
	return slices.ContainsFunc(s.paths, func(off string) bool {
		if filepath.Base(off) == "SKILL.md" {
			off = filepath.Dir(off)
		}
		a, errA := os.Stat(off)
		b, errB := os.Stat(d.Folder)
		return errA == nil && errB == nil && os.SameFile(a, b)
	})
}

func (h *Harness) readSwitches(places []Place) (s switches) {
	for _, p := range places {
		in := func(file string) string { return filepath.Join(p.Folder(), file) }
		switch h {
		case claudeCode:
			s.readClaudeCode(in("settings.json"))
			s.readClaudeCode(in("settings.local.json"))
		case codex:
			s.readCodex(in("config.toml"))
		case pi:
			s.readPi(in("settings.json"))
		case openCode:
			for _, name := range []string{"opencode.json", "opencode.jsonc"} {
				s.readOpenCode(in(name))
				s.readOpenCode(filepath.Join(p.Root, name))
			}
		case gemini:
			s.readGemini(in("settings.json"))
		case copilot:
			for _, name := range []string{"config.json", "settings.json", "copilot/settings.json"} {
				var settings struct{ DisabledSkills []string }
				readSettings(in(name), &settings)
				s.names = append(s.names, settings.DisabledSkills...)
			}
		}
	}
	return s
}

// readSettings reads JSON that may have comments. A file that is missing or wrong says nothing, as to its harness.
func readSettings(file string, into any) {
	data, err := os.ReadFile(file)
	if err == nil {
		data = append(bytes.TrimPrefix(data, []byte("\ufeff")), '\n') // which ends a comment on the last line
		data, err = hujson.Standardize(data)
	}
	if err == nil {
		_ = json.Unmarshal(data, into)
	}
}

func (s *switches) readClaudeCode(file string) {
	var settings struct {
		SkillOverrides map[string]any
		Permissions    struct{ Deny []string }
	}
	readSettings(file, &settings)
	for name, state := range settings.SkillOverrides {
		if state != "on" {
			s.names = append(s.names, name)
		}
	}
	for _, rule := range settings.Permissions.Deny {
		if rule == "Skill" {
			s.names = append(s.names, "*")
		} else if pattern, ok := strings.CutPrefix(rule, "Skill("); ok {
			pattern = strings.TrimSuffix(pattern, ")")
			// What follows a name's space or colon may be about its arguments.
			s.names = append(s.names, pattern, strings.TrimSuffix(strings.TrimSuffix(pattern, " *"), ":*"))
		}
	}
}

func (s *switches) readCodex(file string) {
	var settings struct {
		Skills struct {
			Config []struct {
				Name, Path string
				Enabled    *bool
			}
		}
	}
	data, _ := os.ReadFile(file)
	_ = toml.Unmarshal(data, &settings) // Codex does not start with a file that is wrong
	for _, c := range settings.Skills.Config {
		if c.Enabled != nil && !*c.Enabled {
			s.names = append(s.names, c.Name)
			s.paths = append(s.paths, c.Path)
		}
	}
}

// readPi takes the last name in each path that is excluded.
func (s *switches) readPi(file string) {
	var settings struct{ Skills []string }
	readSettings(file, &settings)
	for _, entry := range settings.Skills {
		if strings.HasPrefix(entry, "!") || strings.HasPrefix(entry, "-") {
			s.names = append(s.names, path.Base(strings.TrimSuffix(filepath.ToSlash(entry[1:]), "/SKILL.md")))
		}
	}
}

func (s *switches) readOpenCode(file string) {
	var settings struct {
		Permission struct{ Skill any }
		Tools      struct{ Skill any }
	}
	readSettings(file, &settings)
	if settings.Permission.Skill == "deny" || settings.Tools.Skill == false {
		s.names = append(s.names, "*")
	}
	rules, _ := settings.Permission.Skill.(map[string]any)
	for pattern, rule := range rules {
		if rule == "deny" {
			s.names = append(s.names, pattern)
		}
	}
}

func (s *switches) readGemini(file string) {
	var settings struct {
		Skills struct {
			Enabled  any
			Disabled []string
		}
	}
	readSettings(file, &settings)
	s.names = append(s.names, settings.Skills.Disabled...)
	if settings.Skills.Enabled == false {
		s.names = append(s.names, "*")
	}
}
