package registry

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestThePlanOfAnImportReplacesOnlyWhatItsOwnSourceBrought(t *testing.T) {
	ours, theirs := skill.Source{URL: "https://git.example/ours"}, skill.Source{URL: "https://git.example/theirs"}
	stored := func(change func(*skill.Skill)) *skill.Skill {
		sk := &skill.Skill{ID: "sk_1", Source: &ours, Imported: "old"}
		sk.Name, sk.ContentID = "c", "old"
		change(sk)
		return sk
	}
	asIs := func(*skill.Skill) {}
	edited := func(sk *skill.Skill) { sk.ContentID = "edited" }
	in := func(state skill.State) func(*skill.Skill) { return func(sk *skill.Skill) { sk.State = state } }
	for name, c := range map[string]struct {
		current  *skill.Skill
		id       skill.ContentID
		options  ImportOptions
		offering bool
		same     bool
		conflict string
	}{
		"new":                     {current: &skill.Skill{}, id: "new"},
		"unchanged":               {current: stored(asIs), id: "old", same: true},
		"changed in the source":   {current: stored(asIs), id: "new"},
		"edited in the registry":  {current: stored(edited), id: "new", conflict: "was edited"},
		"edited to the same":      {current: stored(edited), id: "edited", same: true},
		"only offered":            {current: stored(edited), id: "new", offering: true},
		"archived, and unchanged": {current: stored(in(skill.StateArchived)), id: "old", same: true},
		"archived, and changed":   {current: stored(in(skill.StateArchived)), id: "new", conflict: "was archived"},
		"archived, and forced": {
			current: stored(in(skill.StateArchived)), id: "old", options: ImportOptions{Force: true},
			conflict: "was archived",
		},
		"back in its source": {current: stored(in(skill.StatePruned)), id: "old"},
		"from another source": {
			current: stored(func(sk *skill.Skill) { sk.Source = &theirs }), id: "new", conflict: "came from",
		},
		"C++ over C": {
			current: stored(func(sk *skill.Skill) { sk.Name = "c++" }), id: "new", conflict: "same slug",
		},
	} {
		incoming := Incoming{Bundle: bundle("c", ""), From: &skill.Sourced{Source: ours}}
		step := planImport(c.current, candidate{Incoming: incoming, id: c.id}, c.options, c.offering)
		rightConflict := strings.Contains(step.conflict, c.conflict) && (step.conflict == "") == (c.conflict == "")
		if step.same != c.same || !rightConflict || (step.from == nil) != c.offering {
			t.Errorf("%s: got %+v", name, step)
		}
	}
}
