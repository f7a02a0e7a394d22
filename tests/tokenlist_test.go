package tests

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestATokenShowsItsLabelItsMakerAndItsLastUse(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		s := rig.Start(t, server.Config{DB: db, NoSeeds: true})
		root := s.User("root", skill.Admin)
		admin := installLogin(t, root)
		made := rig.Reply{Body: admin.must("token", "create", "--user", "ci", "--label", " nightly <b>", "--json")}
		const list = `{ tokens { label createdBy lastUsedAt } }`
		expect(t, root.Must(list, nil), "data.tokens.0.createdBy", "(operator)",
			"data.tokens.1", `{"createdBy":"root","label":"nightly \u003cb\u003e","lastUsedAt":null}`)

		rig.Caller{T: t, URL: s.URL, Token: made.At("secret")}.Must(versionQuery, nil)
		rig.Eventually(t, "the last use", func() bool {
			return root.Must(list, nil).At("data.tokens.1.lastUsedAt") != ""
		})
		assertContains(t, admin.must("token", "list"), "LAST USED", "nightly <b>")
		assertContains(t, root.Get("/people").Body, "nightly &lt;b&gt;", "last used")
		assertContains(t, admin.exits(1, "token", "create", "--user", "ci", "--label", "two\nlines"), "one line")
	})
}

func TestTokensComeInPages(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		s := rig.Start(t, server.Config{DB: db, NoSeeds: true})
		root, ann := s.User("root", skill.Admin), s.User("ann", skill.Reader)
		addTokens(t, db, skill.MaxPage+1) // all made at one instant

		listed := installLogin(t, root).must("token", "list", "--json")
		ids := skill.Distinct(regexp.MustCompile(`tk_\w+`).FindAllString(listed, -1))
		installSame(t, []int{len(ids), strings.Count(listed, "tk_")}, []int{skill.MaxPage + 3, skill.MaxPage + 3})

		const page = `query($after: ID) { tokens(first: 1, after: $after) { user } }`
		expect(t, root.Must(page, rig.Vars{"after": root.TokenID}), "data.tokens", `[{"user":"ann"}]`)
		expectCode(t, ann.Ask(page, rig.Vars{"after": root.TokenID}), "NOT_FOUND")
	})
}

func addTokens(t *testing.T, location string, count int) {
	db, err := store.Open(t.Context(), location)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	_, err = db.Write(t.Context(), skill.Operator, func(tx *store.Tx) (err error) {
		for i := 0; i < count && err == nil; i++ {
			err = tx.Accounts.CreateToken(&skill.Token{
				User: "bot", Role: skill.Reader, Hash: strconv.Itoa(i), CreatedAt: tx.Now(),
			})
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestEndedTokensAreDroppedAndTheServerStaysClosed(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db string) {
		first := rig.Start(t, server.Config{DB: db, NoSeeds: true})
		people := []rig.Caller{
			first.User("ann", skill.Reader), first.User("bob", skill.Reader), first.User("cy", skill.Reader),
		}
		for _, person := range people {
			person.Must(`mutation($id: ID!) { revokeToken(id: $id) { id } }`, rig.Vars{"id": person.TokenID})
		}

		second := rig.Start(t, server.Config{DB: db, NoSeeds: true, KeepEndedTokens: time.Microsecond})
		rig.Eventually(t, "the other replica to forget the token", func() bool {
			return strings.Contains(people[0].Ask(versionQuery, nil).Body, "does not know the token")
		})
		left, err := server.Operator(db).Tokens(t.Context())
		if err != nil || len(left) != 1 {
			t.Errorf("got %+v and %v", left, err)
		}
		expectCode(t, first.Ask(versionQuery, nil), "UNAUTHENTICATED")
		expectCode(t, second.Ask(versionQuery, nil), "UNAUTHENTICATED")
	})
}
