package account

import (
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Leftovers returns, for an admin, what needs another person once a user is disabled: the webhooks that they added,
// the collections that nobody else can maintain, their open proposals, and the tokens that they made for others.
func (a Accounts) Leftovers(ctx context.Context, user string) (all []skill.Leftover, _ error) {
	if err := a.caller.Require(skill.Admin); err != nil {
		return nil, err
	}
	if err := skill.ValidateUser(user); err != nil {
		return nil, err
	}
	finders := []func(*store.Reader, string) ([]skill.Leftover, error){
		webhooksOf, orphanedCollections, openProposalsOf, tokensMadeBy,
	}
	err := a.read(ctx, func(db *store.Reader) error {
		for _, find := range finders {
			found, err := find(db, user)
			if err != nil {
				return err
			}
			all = append(all, found[:min(len(found), skill.MaxPage)]...)
		}
		return nil
	})
	return all, err
}

func webhooksOf(db *store.Reader, user string) (found []skill.Leftover, _ error) {
	hooks, err := db.Accounts.Webhooks()
	for _, hook := range hooks {
		if hook.CreatedBy == user {
			found = append(found, skill.Leftover{Kind: skill.KindWebhook, ID: hook.ID, Name: hook.Origin()})
		}
	}
	return found, err
}

func orphanedCollections(db *store.Reader, user string) (found []skill.Leftover, _ error) {
	collections, err := db.Collections.MaintainedBy(user)
	if err != nil {
		return nil, err
	}
	for _, c := range collections {
		kept, err := hasOtherMaintainer(db, &c, user)
		if err != nil {
			return nil, err
		}
		if !kept {
			found = append(found, skill.Leftover{Kind: skill.KindCollection, ID: c.Name(), Name: c.Name()})
		}
	}
	return found, nil
}

// hasOtherMaintainer counts only those who can act, which takes the editor role.
func hasOtherMaintainer(db *store.Reader, c *skill.Collection, leaving string) (bool, error) {
	for _, m := range c.Members {
		if !m.Maintainer || m.User == leaving {
			continue
		}
		other, err := db.Accounts.User(m.User)
		if err != nil {
			return false, err
		}
		if other.WhyCannotMaintain(m) == "" {
			return true, nil
		}
	}
	return false, nil
}

func openProposalsOf(db *store.Reader, user string) (found []skill.Leftover, _ error) {
	open, err := db.Proposals.List(store.ProposalFilter{
		Author: user, States: skill.PendingStates, Limit: skill.MaxPage,
	})
	for _, p := range open {
		found = append(found, skill.Leftover{Kind: skill.KindProposal, ID: p.ID, Name: p.Title()})
	}
	return found, err
}

func tokensMadeBy(db *store.Reader, user string) (found []skill.Leftover, _ error) {
	tokens, err := db.Accounts.Tokens(store.TokenFilter{CreatedBy: user})
	for _, t := range tokens {
		if t.User != user && t.Live(time.Now()) {
			found = append(found, skill.Leftover{Kind: skill.KindToken, ID: t.ID, Name: t.User})
		}
	}
	return found, err
}
