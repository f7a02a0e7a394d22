package registry

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// kibibytes returns what the caller's private skills take, rounded down.
func kibibytes(t *testing.T, s *Session) int64 {
	return must(s.Storage(t.Context())).Users[0].Bytes >> 10
}

func TestAQuotaCountsTextFilesAndHistoryUntilTheyArePurged(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r, ctx, private := start(t, location, Options{Quota: 200 << 10}), t.Context(),
			ImportOptions{Target: Target{Private: true}}
		ada, bob := signIn(t, r, "ada", skill.Editor), signIn(t, r, "bob", skill.Reader)
		text, file := strings.Repeat("word ", 8<<10), strings.Repeat("f", 100<<10)
		same(t, importAll(t, ada, private, bundle("a", text, "file", file)), "CREATED")
		same(t, kibibytes(t, ada), 40+100+1)
		id := idOf(ada, "a")
		must(ada.update(ctx, id, nil, withBody(text+"!")))
		same(t, kibibytes(t, ada), 2*41+100+1) // each revision lists its file

		refused(t, failure(ada.update(ctx, id, nil, withBody(text+"?"))), skill.TooLarge, "183 KiB", "quota of 200 KiB",
			"purging")
		same(t, importAll(t, ada, private, bundle("b", text), bundle("c", "small")), "TOO_LARGE CREATED")
		create(t, ada, skill.Commons, sample("shared", text))
		create(t, bob, skill.Private, sample("a", text))
		same(t, len(must(bob.Storage(ctx)).Users), 1)

		must(ada.Purge(ctx, id, new(1), false))
		same(t, kibibytes(t, ada), 41+100+1)
		must(ada.remove(ctx, id, nil))
		same(t, kibibytes(t, ada), 41+100+2)
		must(ada.Purge(ctx, id, nil, false))
		same(t, kibibytes(t, ada), 1)
	})
}

func TestTextOfUniqueWordsCountsForItsIndex(t *testing.T) {
	s := local(t, storetest.SQLite(t))
	var ids strings.Builder
	for i := range 10 << 10 {
		fmt.Fprintf(&ids, "%07x ", i)
	}
	if create(t, s, skill.Private, sample("ids", ids.String())); kibibytes(t, s) < 100 {
		t.Errorf("80 KiB of ids count as %d", kibibytes(t, s))
	}
}

func TestWhatIsPastALoweredQuotaStaysUsableAndAnAdminCanFreeIt(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		ctx := t.Context()
		id := create(t, signIn(t, start(t, location, Options{}), "ada", skill.Reader), skill.Private,
			sample("a", secret))
		r := start(t, location, Options{Quota: 1})
		ada, root := signIn(t, r, "ada", skill.Reader), signIn(t, r, "root", skill.Admin)
		must(ada.do(ctx, skill.Archived, id))
		must(ada.do(ctx, skill.Unarchived, id))
		same(t, listing(ada), map[string]string{"a": secret})

		taken := must(root.Storage(ctx)).Users
		refused(t, failure(ada.PurgeUser(ctx, "root", false)), skill.Forbidden)
		refused(t, failure(root.PurgeUser(ctx, "", false)), skill.Invalid)
		same(t, must(root.PurgeUser(ctx, "ada", true)), taken[0])
		same(t, must(root.PurgeUser(ctx, "ada", false)), taken[0])
		same(t, []any{len(listing(ada)), len(must(root.Storage(ctx)).Users), holdsSecret(t, location)},
			[]any{0, 0, false})
		same(t, must(root.Changes(ctx, 1, 0))[0].Name, "the private skills of ada")
	})
}

func TestAnUpgradeCountsWhatIsStoredAlready(t *testing.T) {
	storetest.Ed93d1b.Each(t, func(t *testing.T, location string) {
		users := must(signIn(t, start(t, location, Options{}), "root", skill.Admin).Storage(t.Context())).Users
		if len(users) == 0 || users[0].Bytes <= 1024 {
			t.Errorf("got %+v", users)
		}
	})
}
