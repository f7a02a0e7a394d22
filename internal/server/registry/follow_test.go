package registry

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestARevocationTakesEffectEverywhereWhileSnapshotsAreBeingBuilt(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		here, there := start(t, location, Options{}), start(t, location, Options{})
		root := signIn(t, here, "root", skill.Admin)
		token, secret, err := root.Accounts().CreateToken(t.Context(),
			skill.TokenRequest{User: "ada", Role: skill.Reader})
		same(t, err, nil)
		ada := must(there.Authenticate(secret))
		done := make(chan struct{})
		defer close(done)
		for _, r := range []*Registry{here, there} {
			busy := make(chan struct{})
			go func() { _ = r.replica.WithNewest(t.Context(), func(*catalog.Snapshot) { close(busy); <-done }) }()
			<-busy
		}
		must(root.Accounts().RevokeToken(t.Context(), token.ID, true))
		refused(t, failure(here.Authenticate(secret)), skill.Unauthenticated)
		refused(t, ada.Ended(t.Context()), skill.Unauthenticated)
		same(t, there.Health().DatabaseUp, true)
	})
}

// analyzed returns how many skills a start would load, and how many analyses with them.
func analyzed(t *testing.T, r *Registry, format int) (counts [2]int) {
	same(t, r.replica.Store().Read(t.Context(), func(db *store.Reader) error {
		return db.Since(skill.Mark{}, format, func(d skill.Delta) {
			counts[0], counts[1] = counts[0]+len(d.Skills), counts[1]+len(d.Analyses)
		})
	}), nil)
	return counts
}

func TestAnalysesAreStoredWithAWriteOrElseAtTheNextStart(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s, large := local(t, location), strings.Repeat("kiln ", 32<<10)
		id := create(t, s, skill.Commons, sample("a", large))
		create(t, s, skill.Private, sample("a", large))
		must(s.update(t.Context(), id, nil, func(c *skill.Content) { c.Body += "glaze" }))
		same(t, analyzed(t, s.registry, catalog.AnalysisFormat), [2]int{2, 2})
		same(t, analyzed(t, s.registry, catalog.AnalysisFormat+1), [2]int{2, 0})

		stale := map[skill.ContentID]skill.Analysis{
			must(s.View().ByID(id)).ContentID: {Body: []byte("?"), Terms: []byte("?")},
		}
		same(t, s.registry.replica.Store().SaveAnalyses(t.Context(), 0, stale), nil)
		restarted := local(t, location)
		same(t, must(restarted.View().ByID(id)).Body(), large+"glaze")
		same(t, analyzed(t, s.registry, catalog.AnalysisFormat), [2]int{2, 2})
	})
}

func TestAnyReplicaSaysWhatChangedSinceAMark(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s, ctx := local(t, location), t.Context()
		edited, gone := create(t, s, skill.Commons, sample("edited", "")),
			create(t, s, skill.Commons, sample("gone", ""))
		create(t, s, skill.Commons, sample("tooled", "Use get_it."))
		create(t, s, skill.Commons, sample("same", ""))
		mark := s.View().Mark().String()
		must(s.update(ctx, edited, nil, withBody("new")))
		must(s.Purge(ctx, gone, nil, false))
		create(t, s, skill.Private, sample("mine", ""))
		must(s.define(ctx, PutTool("get_it", func(tool *skill.Tool) { tool.CLICommand = "get" })))

		other := local(t, location)
		change := must(other.ChangesSince(ctx, mark))
		same(t, [][]string{change.Added, change.Changed, change.Removed},
			[][]string{{"mine"}, {"edited", "tooled"}, {"gone"}})
		same(t, must(other.ChangesSince(ctx, "1-1")), nil)
		refused(t, failure(other.ChangesSince(ctx, "yesterday")), skill.Invalid)
	})
}
