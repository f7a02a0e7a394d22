package registry

import (
	"fmt"
	"math"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestHistoryKeepsEveryChangeWithItsAuthorEvenAfterDeletion(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r, ctx := start(t, location, Options{}), t.Context()
		ada, bob := signIn(t, r, "ada", skill.Editor), signIn(t, r, "bob", skill.Editor)
		id := create(t, ada, skill.Commons, sample("My Skill", "one"))
		must(bob.update(ctx, id, nil, withBody("two")))
		must(ada.do(ctx, skill.Archived, id))
		must(bob.remove(ctx, id, nil))

		page := func(ref string, first, before int) (rows []string) {
			for _, r := range must(bob.History(ctx, ref, first, before)).Revisions {
				rows = append(rows, fmt.Sprintf("%d %s %s %s", r.Number, r.Action, r.Author, r.Body))
			}
			return rows
		}
		same(t, page("my-skill", 2, 0), []string{"4 DELETED bob two", "3 ARCHIVED ada two"})
		same(t, page(id, 9, 3), []string{"2 UPDATED bob two", "1 CREATED ada one"})
		same(t, append(page(id, 9, 1), page(id, 0, 0)...), nil)
		refused(t, failure(bob.History(ctx, "no\x00such", 1, 0)), skill.NotFound)
		refused(t, failure(bob.History(ctx, id, MaxRevisions+1, 0)), skill.TooLarge)
		refused(t, failure(bob.Diff(ctx, id, nil, new(math.MaxInt32))), skill.NotFound, "newest is 4")
	})
}

func TestADiffShowsTextAndFilesAndDefaultsToTheLastChange(t *testing.T) {
	s, ctx := local(t, storetest.SQLite(t)), t.Context()
	importAll(t, s, ImportOptions{}, bundle("a", "one\n"))
	importAll(t, s, ImportOptions{}, bundle("a", "two\n", "run.sh", ""))
	same(t, must(s.Diff(ctx, "a", nil, nil)),
		"--- revision 1\n+++ revision 2\n@@ -3,4 +3,6 @@\n description: \"About a.\"\n ---\n \n"+
			"-one\n+two\n+\n+[file] run.sh (0 bytes, executable, sha256:e3b0c44298fc)\n")
	same(t, must(s.Diff(ctx, "a", nil, new(1))),
		"--- revision 0\n+++ revision 1\n@@ -0,0 +1,6 @@\n+---\n+name: \"a\"\n+description: \"About a.\"\n+---\n+\n+one\n")
	same(t, must(s.Diff(ctx, "a", new(2), nil)), "")
	refused(t, failure(s.Diff(ctx, "a", new(-1), nil)), skill.NotFound)
}

func TestRestoringMakesANewLiveRevisionWithTheOldFiles(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *Session) {
		ctx := t.Context()
		importAll(t, s, ImportOptions{}, bundle("a", "one", "run.sh", "old"))
		id, version := idOf(s, "a"), s.View().Version()
		importAll(t, s, ImportOptions{}, bundle("a", "two", "other", "new"))
		must(s.remove(ctx, id, nil))
		refused(t, failure(s.restore(ctx, id, 0, nil)), skill.NotFound)

		same(t, must(s.restore(ctx, id, 1, new(3))).Version, version)
		file := must(s.File(ctx, must(s.View().Find("a")), "run.sh"))
		same(t, []any{string(file.Data), file.Executable}, []any{"old", true})
		same(t, actions(t, s, "a"), "IMPORTED IMPORTED DELETED RESTORED")
	})
}
