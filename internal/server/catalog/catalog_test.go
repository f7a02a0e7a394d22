package catalog

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// A library is stored state, and the snapshot that has followed each write to it.
type library struct {
	*Snapshot
	skills      map[string]skill.Skill
	definitions skill.Definitions
}

func newLibrary(skills ...skill.Skill) *library {
	l := &library{Snapshot: Empty(), skills: map[string]skill.Skill{}}
	l.refer(func(r *skill.Definitions) {
		r.Tools = []skill.Tool{
			{Name: "search_nodes", CLICommand: "nodespace query"},
			{Name: "create_relationship", CLICommand: "nodespace relationship create"},
			{Name: "delete_node", CLICommand: "nodespace node delete"},
			{Name: "old_tool", CLICommand: "old", Archived: true},
			{Name: "route_clarify"},
		}
		r.Rules = []skill.Rule{
			{ID: "tidy", Agent: "Call create_relationship.", CLI: "Preview with delete_node."},
			{ID: "unused", CLI: "x"},
		}
		r.Schemas = []skill.EntitySchema{{Name: "spec", Definition: "{}"}, {Name: "unused", Definition: "{}"}}
	})
	l.put(skills...)
	return l
}

// stored returns a skill whose id is "owner/name".
func stored(owner, name string, edits ...func(*skill.Skill)) skill.Skill {
	s := skill.Skill{ID: owner + "/" + name, Location: skill.Location{Owner: owner}}
	s.Name, s.Description = name, "About "+name+"."
	for _, edit := range edits {
		edit(&s)
	}
	return s
}

func as(user string) skill.Viewer { return skill.Viewer{User: user} }

func archived(s *skill.Skill) { s.State = skill.StateArchived }
func userOnly(s *skill.Skill) { s.UserOnly, s.UserFacing = true, true }

func withBody(text string) func(*skill.Skill) { return func(s *skill.Skill) { s.Body = text } }

func slash(token string) func(*skill.Skill) {
	return func(s *skill.Skill) { s.UserFacing, s.Slash = true, token }
}

// publish gives a skill what the registry would: its content's id, and today's rules.
func (l *library) publish(s skill.Skill) skill.Skill {
	s.ContentID, s.Rules = s.Identify(), nil
	for _, id := range skill.RuleIDs(s.Body) {
		if rule := skill.FindRule(l.definitions.Rules, id); rule != nil {
			s.Rules = append(s.Rules, *rule)
		}
	}
	l.skills[s.ID] = s
	return s
}

func (l *library) put(skills ...skill.Skill) {
	for i, s := range skills {
		skills[i] = l.publish(s)
	}
	l.Snapshot = l.Advance(skill.Delta{Skills: skills})
}

func (l *library) edit(id string, edit func(*skill.Skill)) {
	s := l.skills[id]
	edit(&s)
	l.put(s)
}

func (l *library) refer(edit func(*skill.Definitions)) {
	var delta skill.Delta
	for _, rule := range l.definitions.Rules {
		delta.DeletedRules = append(delta.DeletedRules, rule.ID)
	}
	for _, schema := range l.definitions.Schemas {
		delta.DeletedSchemas = append(delta.DeletedSchemas, schema.Name)
	}
	edit(&l.definitions)
	delta.Definitions = l.definitions
	for _, s := range l.skills {
		if next := l.publish(s); !slices.Equal(next.Rules, s.Rules) {
			delta.Skills = append(delta.Skills, next)
		}
	}
	l.Snapshot = l.Advance(delta)
}

// restarted returns the snapshot that a new process would load.
func (l *library) restarted() *Snapshot {
	return Empty().Advance(skill.Delta{
		Whole: true, Definitions: l.definitions, Skills: slices.Collect(maps.Values(l.skills)),
	})
}

// must returns the value of a call that is not expected to fail, and panics if it does.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func ids(entries []*Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, e.ID)
	}
	return strings.Join(all, " ")
}

func matched(v *View, task string) (entries []*Entry) {
	for _, m := range v.Ranking().Match(MatchOptions{Task: task, First: skill.MaxMatches, MinConfidence: new(0.0)}) {
		entries = append(entries, m.Item)
	}
	return entries
}

// pages follows the cursors of a list to its end.
func pages(v *View, options ListOptions) (all []string) {
	for {
		list := must(v.List(options))
		all = append(all, ids(list.Nodes()))
		if !list.PageInfo().HasNextPage {
			return all
		}
		options.After = *list.PageInfo().EndCursor
	}
}
