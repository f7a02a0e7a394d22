package registry

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const marked = "<!-- rule: rule -->"

func putRule(t testing.TB, s *Session, text string) {
	t.Helper()
	same(t, s.Definitions().PutRule(t.Context(), &skill.Rule{ID: "rule", CLI: text}), nil)
}

// delivered is the provenance and the instructions of a revision.
func delivered(t testing.TB, s *Session, ref string, number *int) string {
	t.Helper()
	e := must(must(s.Renew()).Fetch(t.Context(), ref, number))
	return fmt.Sprint(e.Number, " ", e.Origin, " ", e.Author, " ", e.Instructions(skill.CLI))
}

func TestAnEarlierRevisionComesWithItsFilesAndRulesOfThatTime(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *Session) {
		ctx := t.Context()
		importAll(t, s, ImportOptions{}, bundle("a", marked, "run.sh", "old"))
		putRule(t, s, "first")
		digest := must(s.View().Find("a")).Digest()
		putRule(t, s, "second")
		importAll(t, s, ImportOptions{}, bundle("a", "plain", "run.sh", "new"))
		must(s.remove(ctx, idOf(s, "a"), nil))

		for i, want := range []string{marked, "first", "second", "plain"} {
			same(t, delivered(t, s, "a", new(i+1)), fmt.Sprint(i+1, " USER local ", want))
		}
		second := must(s.Fetch(ctx, "a", new(2)))
		same(t, []string{second.Digest(), string(must(s.File(ctx, second, "run.sh")).Data)}, []string{digest, "old"})
		refused(t, failure(s.Fetch(ctx, "a", new(6))), skill.NotFound, "newest is 5")
		refused(t, failure(s.Fetch(ctx, "a", new(0))), skill.NotFound)
		if diff := must(s.Diff(ctx, "a", nil, new(3))); !strings.Contains(diff, "\n-first\n+second\n") {
			t.Errorf("the diff hides the rule:\n%s", diff)
		}
	})
}

func TestAChangedRuleIsARevisionByItsEditorOfEachLiveSkillThatUsesIt(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		seeds, ctx := shipping(1, "shipped"), t.Context()
		seeds.Skills[0].Body = marked
		r := start(t, location, Options{Seeds: seeds})
		ada, bob := signIn(t, r, "ada", skill.Editor), signIn(t, r, "bob", skill.Editor)
		create(t, bob, skill.Private, sample("private", marked))
		create(t, bob, skill.Commons, sample("fenced", "```\n"+marked+"\n```"))
		retired := must(bob.do(ctx, skill.Archived, create(t, bob, skill.Commons, sample("retired", marked)))).Skill.ID

		putRule(t, ada, "hers")
		putRule(t, bob, "hers")
		same(t, delivered(t, bob, "built-in", nil), "2 BUILT_IN_EDITED ada hers")
		same(t, delivered(t, bob, "built-in", new(1)), "1 BUILT_IN skillgraph shipped")
		same(t, delivered(t, bob, "private", nil), "2 USER ada hers")
		same(t, actions(t, bob, "fenced"), "CREATED")
		same(t, delivered(t, bob, retired, nil), "2 USER bob shipped")
		must(bob.do(ctx, skill.Unarchived, retired))
		same(t, delivered(t, bob, retired, nil), "3 USER bob hers")

		must(bob.do(ctx, skill.Reset, idOf(bob, "built-in")))
		same(t, delivered(t, bob, "built-in", nil), "2 BUILT_IN_EDITED ada hers")
		must(bob.Definitions().DeleteRule(ctx, "rule"))
		same(t, delivered(t, bob, "built-in", nil), "3 BUILT_IN_EDITED bob "+marked)
		putRule(t, ada, "shipped")
		same(t, delivered(t, bob, "built-in", nil), "4 BUILT_IN ada shipped")

		seeds = shipping(2, "newer")
		seeds.Skills[0].Body = marked
		upgraded := signIn(t, start(t, location, Options{Seeds: seeds}), "bob", skill.Reader)
		same(t, delivered(t, upgraded, "built-in", nil), "5 BUILT_IN skillgraph newer")
		same(t, actions(t, upgraded, "private"), "CREATED RULE_CHANGED RULE_CHANGED RULE_CHANGED RULE_CHANGED")
	})
}

func TestAWriteNamesTheSkillsThatItLeavesWithoutATarget(t *testing.T) {
	s, ctx := local(t, storetest.SQLite(t)), t.Context()
	id := create(t, s, skill.Commons, sample("base", ""))
	create(t, s, skill.Commons, sample("user", "../base/SKILL.md"))
	rename := func(name string) *Result {
		return must(s.update(ctx, id, nil, func(c *skill.Content) { c.Name = name }))
	}
	same(t, len(rename("Base").Dependents), 0)
	same(t, rename("other").Dependents[0].Name, "user")
	same(t, len(rename("base").Dependents), 0)
	same(t, len(must(s.do(ctx, skill.Archived, create(t, s, skill.Private, sample("base", "")))).Dependents), 0)
	same(t, must(s.do(ctx, skill.Archived, id)).Dependents[0].Name, "user")
	same(t, must(s.remove(ctx, id, nil)).Dependents[0].Name, "user")
}
