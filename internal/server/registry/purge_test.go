package registry

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/search"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/embed"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const secret = "hunter2"

// leaky has the secret in every place that a content can hold it.
func leaky() *skill.Bundle {
	b := bundle("a", strings.Repeat("../"+secret+"/SKILL.md\n", 1000), secret+".txt", "key "+secret, "shared.txt",
		"harmless")
	b.Description, b.NotFor, b.Frontmatter = secret, secret, `{"key":"`+secret+`"}`
	b.ToolWhitelist, b.AppliesTo, b.UserFacing, b.Slash = []string{secret}, []string{secret}, true, secret
	return b
}

// holdsSecret reports whether a backup of the database has the secret, or for SQLite, its own files do.
func holdsSecret(t *testing.T, location string) bool {
	t.Helper()
	backup := storetest.SQLite(t)
	must(store.Copy(t.Context(), location, backup))
	for _, name := range append(must(filepath.Glob(location+"*")), backup) {
		if bytes.Contains(must(os.ReadFile(name)), []byte(secret)) {
			return true
		}
	}
	return false
}

func TestAPurgedRevisionLeavesNoTraceAndTheRestWhole(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s, ctx := local(t, location), t.Context()
		importAll(t, s, ImportOptions{}, leaky())
		id := idOf(s, "a")
		document := search.DocumentOf(&leaky().Content)
		vectors := []string{"model-" + embed.TextID(document.Passage()), "model-" + embed.TextID(secret), "model-other"}
		same(t, s.registry.replica.Store().SaveVectors(ctx,
			map[string][]float32{vectors[0]: {1}, vectors[1]: {1}, vectors[2]: {1}}), nil)
		must(s.do(ctx, skill.Archived, id))
		refused(t, failure(s.Purge(ctx, id, new(1), false)), skill.Conflict, "save a clean revision")
		importAll(t, s, ImportOptions{Force: true}, bundle("a", "clean", "shared.txt", "harmless"))

		want := &Purged{
			ID: id, Name: "a", Revisions: []int{1, 2}, Version: s.View().Version(),
			Remnants: []Remnant{{"shared.txt", nil, id, "a", 3}},
		}
		same(t, must(s.Purge(ctx, id, new(1), true)), want)
		same(t, holdsSecret(t, location), true)
		same(t, must(s.Purge(ctx, id, new(1), false)), want)
		same(t, holdsSecret(t, location), false)
		same(t, must(s.registry.replica.Store().Vectors(ctx, vectors)), map[string][]float32{"model-other": {1}})

		same(t, must(s.Changes(ctx, 1, 0))[0].Action, skill.Purged)
		same(t, actions(t, s, "a"), "IMPORTED ARCHIVED IMPORTED")
		refused(t, failure(s.Fetch(ctx, "a", new(2))), skill.NotFound, "purged by local")
		refused(t, failure(s.restore(ctx, id, 1, nil)), skill.NotFound, "purged")
		same(t, strings.HasPrefix(must(s.Diff(ctx, "a", nil, nil)), "--- revision 2 (purged)"), true)
		same(t, string(must(s.File(ctx, must(s.View().Find("a")), "shared.txt")).Data), "harmless")
		same(t, importAll(t, s, ImportOptions{}, bundle("a", "cleaner")), "UPDATED")
	})
}

func TestAPurgedSkillTakesThePrivateCopyThatItWasPromotedFrom(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r, ctx := start(t, location, Options{}), t.Context()
		ada, root := signIn(t, r, "ada", skill.Editor), signIn(t, r, "root", skill.Admin)
		importAll(t, ada, ImportOptions{Target: Target{Private: true}}, leaky())
		private := idOf(ada, "a")
		id := must(ada.Promote(ctx, private, Promotion{})).Skill.ID
		create(t, ada, skill.Commons, sample("user", "../a/SKILL.md"))
		refused(t, failure(ada.Purge(ctx, id, nil, false)), skill.Forbidden)
		refused(t, failure(root.Purge(ctx, private, nil, false)), skill.NotFound)

		purged := must(root.Purge(ctx, id, nil, false))
		same(t, []any{purged.Revisions, len(purged.Remnants), catalog.Names(purged.Dependents)},
			[]any{[]int{1}, 0, []string{"user"}})
		same(t, holdsSecret(t, location), false)
		same(t, len(listing(ada)), 1)
		refused(t, failure(must(ada.Renew()).View().ByID(private)), skill.NotFound)
		same(t, must(root.Purge(ctx, id, nil, false)).Revisions, nil)
		same(t, importAll(t, ada, ImportOptions{}, bundle("a", "clean")), "CREATED")
	})
}

func TestAPurgeNeitherHarmsNorRevealsSomeoneElsesCopy(t *testing.T) {
	r, ctx := start(t, storetest.SQLite(t), Options{}), t.Context()
	bob, root := signIn(t, r, "bob", skill.Reader), signIn(t, r, "root", skill.Admin)
	importAll(t, root, ImportOptions{}, leaky())
	shared := idOf(root, "a")
	importAll(t, bob, ImportOptions{Target: Target{Private: true}}, leaky())
	same(t, must(bob.Purge(ctx, idOf(bob, "a"), nil, false)).Remnants[0], Remnant{"SKILL.md", nil, shared, "a", 1})
	same(t, delivered(t, root, "a", nil), "1 USER root "+leaky().Body)

	importAll(t, bob, ImportOptions{Target: Target{Private: true}}, leaky())
	same(t, must(root.Purge(ctx, shared, nil, false)).Remnants, nil)
	same(t, string(must(bob.File(ctx, must(bob.View().Find("a")), secret+".txt")).Data), "key "+secret)
}

func TestASecretInAnEarlierTextOfARuleCanBePurged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s, ctx := local(t, location), t.Context()
		putRule(t, s, secret)
		a, b := create(t, s, skill.Commons, sample("a", marked)), create(t, s, skill.Commons, sample("b", marked))
		putRule(t, s, "clean")
		same(t, must(s.Purge(ctx, a, new(1), false)).Remnants, []Remnant{
			{"SKILL.md", nil, a, "a", 2}, {"rule rule", nil, b, "b", 1},
		})
		must(s.Purge(ctx, b, new(1), false))
		same(t, holdsSecret(t, location), false)
		same(t, delivered(t, s, "a", nil), "2 USER local clean")
	})
}

func TestAPurgedBuiltInStaysAwayUntilItIsReset(t *testing.T) {
	location := storetest.SQLite(t)
	s := seeded(t, location, shipping(1, "one"))
	id := must(s.Purge(t.Context(), idOf(s, "built-in"), nil, false)).ID
	s = seeded(t, location, shipping(2, "two"))
	same(t, len(listing(s)), 0)
	must(s.do(t.Context(), skill.Reset, id))
	same(t, delivered(t, s, "built-in", nil), "2 BUILT_IN local two")
}
