package registry

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestASlowReaderHoldsUpNobodyAndGetsTheNewestStateAsOneChange(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		s, ctx := local(t, storetest.SQLite(t)), t.Context()
		slow, quick := s.Watch(ctx, nil, nil, false).Changes, s.Watch(ctx, nil, nil, false).Changes
		same(t, []string{(<-slow).Version, (<-quick).Version}, []string{s.View().Version(), s.View().Version()})
		for _, name := range []string{"a", "b", "c"} {
			create(t, s, skill.Commons, sample(name, ""))
			same(t, (<-quick).Added, []string{name})
		}
		must(s.remove(ctx, idOf(s, "b"), nil))
		synctest.Wait()
		same(t, <-slow, &catalog.ListChange{
			Version: s.View().Version(), ContentDigest: s.View().ContentDigest(), Added: []string{"a", "c"},
		})
	})
}

func TestAWatchIsSilentAboutWhatItsCallerDoesNotSee(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		r, ctx := start(t, storetest.SQLite(t), Options{}), t.Context()
		ada, bob := signIn(t, r, "ada", skill.Editor), signIn(t, r, "bob", skill.Reader)
		create(t, ada, skill.Commons, sample("a", "Use `tidy`."))
		plain, deep := bob.Watch(ctx, nil, nil, false).Changes, bob.Watch(ctx, nil, nil, true).Changes
		<-plain
		<-deep
		create(t, ada, skill.Private, sample("secret", "Use `tidy`."))
		must(ada.define(ctx, PutTool("tidy", func(tool *skill.Tool) { tool.CLICommand = "make tidy" })))
		change := <-deep
		same(t, [][]string{change.Added, change.Changed}, [][]string{nil, {"a"}})
		synctest.Wait()
		select {
		case change := <-plain:
			t.Errorf("got %+v", change)
		default:
		}
	})
}

func TestAStreamEndsWithItsContextOrTheRegistry(t *testing.T) {
	s := local(t, storetest.SQLite(t))
	ctx, cancel := context.WithCancel(t.Context())
	changes := s.Watch(ctx, nil, nil, false).Changes
	<-changes
	cancel()
	same(t, <-changes, nil)
	s.registry.Close()
	refused(t, s.Ended(t.Context()), skill.Unavailable)
}

func TestAWriteThroughOneRegistryReachesAnother(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		here, there, ctx := local(t, location), local(t, location), t.Context()
		changes := there.Watch(ctx, nil, nil, false).Changes
		<-changes
		id := create(t, here, skill.Commons, sample("a", "1"))
		same(t, (<-changes).Version, here.View().Version())

		must(here.update(ctx, id, nil, withBody("2")))
		refused(t, failure(there.update(ctx, id, new(1), withBody("lost"))), skill.Conflict)
		same(t, listing(there), map[string]string{"a": "2"})

		must(here.update(ctx, id, nil, withBody("3")))
		same(t, there.registry.Reach(here.Position(), nil), nil)
		same(t, listing(there), map[string]string{"a": "3"})

		_, secret, err := here.Accounts().CreateToken(ctx, skill.TokenRequest{User: "ada", Role: skill.Reader})
		same(t, err, nil)
		same(t, must(there.registry.Authenticate(secret)).User, "ada")
	})
}

func TestConcurrentWritesThroughTwoRegistriesLoseNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		const writers = 8
		replicas := []*Session{local(t, location), local(t, location)}
		id := create(t, replicas[0], skill.Commons, sample("shared", ""))
		var group sync.WaitGroup
		for i := range writers {
			group.Go(func() {
				s := must(replicas[i%2].Renew())
				must(s.update(t.Context(), id, nil, func(c *skill.Content) { c.Body += "x" }))
				if _, err := s.create(t.Context(), Target{}, sample("contested", fmt.Sprint(i))); err != nil &&
					!skill.Is(err, skill.Conflict) {
					t.Error(err)
				}
				same(t, len(listing(s)), 2)
			})
		}
		group.Wait()
		for _, s := range replicas {
			same(t, s.registry.Reach(writers+2, nil), nil)
			same(t, listing(s)["shared"], strings.Repeat("x", writers))
		}
		same(t, replicas[0].registry.Health().Version, replicas[1].registry.Health().Version)
	})
}
