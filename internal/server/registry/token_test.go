package registry

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/account"
	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestTheFirstTokenEndsTheLocalUserForGood(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *Session) {
		r, ctx := s.registry, t.Context()
		create(t, s, skill.Private, sample("mine", "kept"))
		token, secret, err := s.Accounts().CreateToken(ctx,
			skill.TokenRequest{User: skill.LocalUser, Role: skill.Admin})
		same(t, err, nil)
		refused(t, failure(r.Authenticate("")), skill.Unauthenticated)
		refused(t, failure(s.create(ctx, Target{}, sample("a", ""))), skill.Unauthenticated)

		admin := must(r.Authenticate(secret))
		same(t, listing(admin), map[string]string{"mine": "kept"})
		listed := must(admin.Accounts().Tokens(ctx, 0, ""))
		token.LastUsedAt = listed[0].LastUsedAt
		same(t, listed, []skill.Token{*token})
		if strings.Contains(fmt.Sprint(must(account.ForOperator(r.replica.Store()).Tokens(ctx, 0, ""))), secret) {
			t.Error("the secret is stored")
		}
		must(admin.Accounts().RevokeToken(ctx, token.ID, true))
		refused(t, failure(r.Authenticate(secret)), skill.Unauthenticated, "revoked")
		refused(t, failure(r.Authenticate("")), skill.Unauthenticated)
	})
}

func TestWithoutTheLocalUserEveryCallerNeedsAKnownToken(t *testing.T) {
	refused(t, failure(start(t, storetest.SQLite(t), Options{}).Authenticate("")), skill.Unauthenticated)
	open := start(t, storetest.SQLite(t), Options{Options: replica.Options{LocalUser: true, PublicRead: true}})
	refused(t, failure(open.Authenticate("sgt_wrong")), skill.Unauthenticated)
}

func TestPublicReadOpensOnlyTheCommonsAndOnlyForReading(t *testing.T) {
	r := start(t, storetest.SQLite(t), Options{Options: replica.Options{PublicRead: true}})
	ada := signIn(t, r, "ada", skill.Editor)
	create(t, ada, skill.Commons, sample("shared", ""))
	create(t, ada, skill.Private, sample("secret", ""))
	anonymous := must(r.Authenticate(""))
	same(t, listing(anonymous), map[string]string{"shared": ""})
	refused(t, failure(anonymous.create(t.Context(), Target{Private: true}, sample("a", ""))), skill.Unauthenticated)
}

func TestRevokingATokenEndsItsWritesAtOnceAndThenItsStreams(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		r, ctx := start(t, location, Options{}), t.Context()
		ada := signIn(t, r, "ada", skill.Editor)
		changes := ada.Watch(ctx, nil, nil, false).Changes
		<-changes
		must(account.ForOperator(r.replica.Store()).RevokeToken(ctx, ada.TokenID, true))
		refused(t, failure(ada.create(ctx, Target{}, sample("a", ""))), skill.Unauthenticated, "revoked")
		refused(t, ada.Ended(ctx), skill.Unauthenticated, "revoked")
		same(t, <-changes, nil)
		refused(t, failure(account.ForOperator(r.replica.Store()).RevokeToken(ctx, "tk_\x00", true)), skill.NotFound)
	})
}

func TestATokenEndsWhenItExpires(t *testing.T) {
	inBubble(t, func(t *testing.T) { // its clock jumps ahead whenever every goroutine waits
		r, ctx := start(t, storetest.SQLite(t), Options{}), t.Context()
		_, secret, err := account.ForOperator(r.replica.Store()).CreateToken(ctx, skill.TokenRequest{
			User: "ada", Role: skill.Editor, ExpiresAt: new(time.Now().Add(3 * time.Second)),
		})
		same(t, err, nil)
		ada := must(r.Authenticate(secret))
		refused(t, ada.Ended(ctx), skill.Unauthenticated, "expired")
		refused(t, failure(r.Authenticate(secret)), skill.Unauthenticated, "expired")
		refused(t, failure(ada.create(ctx, Target{}, sample("a", ""))), skill.Unauthenticated, "expired")
	})
}
