package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/ent/collection"
	"github.com/skillgraph/skillgraph/ent/recall"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// restrict gives the draft of a recovery each setting that is stricter in the database that it replaces.
func (r *recovery) restrict(ctx context.Context, draft string, replaced *accessSettings) error {
	db, err := Open(ctx, draft)
	if err != nil {
		return err
	}
	_, err = db.Write(ctx, skill.Operator, func(tx *Tx) error {
		t := restriction{recovery: r, tx: tx, replaced: replaced}
		steps := []func() error{t.tokens, t.users, t.collections, t.webhooks, t.recalls, t.warnOfMovedSkills}
		for _, step := range steps {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	})
	return errors.Join(err, db.Close())
}

// A restriction is that work in progress.
type restriction struct {
	*recovery
	tx       *Tx
	replaced *accessSettings
}

func (r restriction) kept(format string, args ...any) {
	r.Restrictions = append(r.Restrictions, fmt.Sprintf(format, args...))
}

func (r restriction) tokens() error {
	tokens, err := r.tx.Accounts.Tokens(TokenFilter{})
	if err != nil {
		return err
	}
	if len(tokens) == 0 && len(r.replaced.tokens) > 0 {
		r.warn("the backup has no tokens, so whoever starts the server is its admin, and nobody else can use it")
	}
	for _, token := range tokens {
		since, known := r.replaced.tokens[token.ID]
		switch {
		case token.RevokedAt != nil:
		case since.revoked || r.replaced.ended[token.ID]:
			r.Revoked++
			err = r.tx.Accounts.RevokeToken(&token)
		case known && !since.role.Includes(token.Role):
			r.kept("%s's token %s has the %s role", token.User, token.ID, strings.ToLower(string(since.role)))
			err = r.tx.Accounts.SetTokenRole(&token, since.role)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r restriction) users() error {
	for _, name := range slices.Sorted(maps.Keys(r.replaced.users)) {
		if err := r.user(name, r.replaced.users[name]); err != nil {
			return err
		}
	}
	return nil
}

func (r restriction) user(name string, since userSetting) error {
	user, err := r.tx.Accounts.User(name)
	if err == nil && user == nil && since.disabled {
		user, err = r.tx.Accounts.EnsureUser(name)
	}
	if err != nil || user == nil {
		return err
	}
	var notes []string
	if since.disabled && !user.Disabled {
		user.Disabled = true
		notes = append(notes, "is disabled")
	}
	if user.Identity.Subject != "" && user.Identity != since.identity {
		notes = append(notes, "does not sign in as "+user.Identity.Subject)
		user.Identity = skill.Identity{}
	}
	if user.Disabled && user.Identity != since.identity && since.identity.Subject != "" {
		// Their identity stays taken, or they could sign in as a newcomer.
		if other, err := r.tx.Accounts.UserOf(since.identity); err != nil {
			return err
		} else if other == nil {
			user.Identity = since.identity
		}
	}
	if role, known := r.replaced.fixedRoles[name]; known && isStricter(role, user.FixedRole) {
		user.FixedRole = role
		notes = append(notes, describeFixedRole(role))
	}
	if notes == nil {
		return nil
	}
	r.kept("%s %s", name, strings.Join(notes, ", and "))
	return r.tx.Accounts.SaveUser(user, strings.Join(notes, ", "))
}

// isStricter compares two roles that were set by hand. What groups give is not known here,
// so only a fixed admin is surely no stricter than they are, and only a fixed reader no less strict.
func isStricter(since, backup skill.Role) bool {
	switch {
	case since == backup:
		return false
	case since == "":
		return backup != skill.Reader
	case backup == "":
		return since != skill.Admin
	}
	return backup.Includes(since)
}

func describeFixedRole(role skill.Role) string {
	if role == "" {
		return "has the role of their groups"
	}
	return "signs in with the " + strings.ToLower(string(role)) + " role"
}

func (r restriction) collections() error {
	rows, err := r.tx.ent.Collection.Query().Order(collection.ByID()).WithMemberships().All(r.tx.ctx)
	if err != nil {
		return err
	}
	all := convertAll(rows, toCollection)
	if !slices.ContainsFunc(all, func(c skill.Collection) bool { return c.ID == "" }) {
		all = append(all, *skill.TheCommons()) // it has no row until it has a setting
	}
	for _, c := range all {
		if _, known := r.replaced.visibility[c.ID.Key()]; !known {
			continue
		}
		if err := r.settings(&c); err != nil {
			return err
		}
		if err := r.members(&c); err != nil {
			return err
		}
	}
	return nil
}

func (r restriction) settings(c *skill.Collection) error {
	var notes []string
	if r.replaced.visibility[c.ID.Key()] == skill.Members && c.Visibility != skill.Members {
		c.Visibility = skill.Members
		notes = append(notes, "is members-only")
	}
	if r.replaced.reviewed[c.ID.Key()] && !c.Review {
		c.Review = true
		notes = append(notes, "has review on")
	}
	if r.replaced.required[c.ID.Key()] && !c.Required && !c.Deleted {
		c.Required = true
		notes = append(notes, "is required")
	}
	if allowed, known := r.replaced.executables[c.ID.Key()]; known && !allowed && c.AllowExecutables {
		c.AllowExecutables = false
		notes = append(notes, "does not allow executables")
	}
	// A manager who was replaced or removed must not get back the right to write without review.
	if manager, known := r.replaced.managers[c.ID.Key()]; known && manager != c.ManagedBy {
		c.ManagedBy = manager
		notes = append(notes, "is managed by "+cmp.Or(manager, "nobody"))
	}
	if notes == nil {
		return nil
	}
	r.kept("%s %s", c.Location().Where(), strings.Join(notes, ", and "))
	return r.tx.Collections.Save(c, skill.Updated, strings.Join(notes, ", "))
}

func (r restriction) members(c *skill.Collection) (err error) {
	if r.replaced.members == nil {
		return nil
	}
	for _, m := range c.Members {
		maintainer, member := r.replaced.members[[2]string{c.ID.Key(), m.User}]
		switch {
		case !member:
			r.kept("%s is no member of %s", m.User, c.Location().Where())
			err = r.tx.Collections.DeleteMember(c, m.User)
		case m.Maintainer && !maintainer:
			r.kept("%s is no maintainer of %s", m.User, c.Location().Where())
			m.Maintainer = false
			err = r.tx.Collections.PutMember(c, m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r restriction) webhooks() error {
	hooks, err := r.tx.Accounts.Webhooks()
	if err != nil {
		return err
	}
	for _, hook := range hooks {
		reason, stopped := r.replaced.stoppedWebhooks[hook.ID]
		if r.replaced.users[hook.CreatedBy].disabled && !stopped {
			reason, stopped = hook.CreatedBy+" was disabled", true
		}
		switch {
		case r.replaced.ended[hook.ID]:
			r.kept("the webhook %s to %s is removed", hook.ID, hook.Origin())
			err = r.tx.Accounts.DeleteWebhook(&hook)
		case stopped && !hook.Stopped:
			r.kept("the webhook %s to %s is stopped", hook.ID, hook.Origin())
			err = r.tx.Accounts.StopWebhook(&hook, reason)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// recalls keeps each recall, also of a content that the backup lacks, so that no import brings that back.
func (r restriction) recalls() error {
	for _, id := range slices.Sorted(maps.Keys(r.replaced.recalls)) {
		since := r.replaced.recalls[id]
		sk, err := r.tx.Skill(since.SkillID)
		if err != nil {
			return err
		}
		if sk == nil {
			r.warn("%q is not in the backup, so its recall is forgotten, and an import could bring it back",
				since.content.Name)
		} else if err := r.recall(sk, id, since); err != nil {
			return err
		}
	}
	r.Restrictions, r.Warnings = append([]string{}, skill.Distinct(r.Restrictions)...), slices.Compact(r.Warnings)
	return nil
}

func (r restriction) recall(sk *skill.Skill, id string, since recallSetting) error {
	if known, err := r.tx.ent.Recall.Query().Where(recall.ID(id)).Exist(r.tx.ctx); known || err != nil {
		return err
	}
	held, err := r.tx.Recalls.ContentsOf(sk.ID)
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(held, func(c HeldContent) bool { return c.ID == since.content.ID }); at >= 0 {
		since.content = held[at].RecalledContent
	}
	since.Contents, since.At = []skill.RecalledContent{since.content}, since.At.UTC()
	r.kept("what %s recalled of %q stays recalled", since.By, sk.QualifiedName())
	return r.tx.Recalls.Add(sk, &since.Recall)
}

// warnOfMovedSkills names those that were moved out of sight since the backup. A move is a revision, and so is undone.
func (r restriction) warnOfMovedSkills() error {
	for _, id := range slices.Sorted(maps.Keys(r.replaced.hiddenSkills)) {
		sk, err := r.tx.SkillSeenBy(skill.Viewer{Admin: true}, id)
		if err != nil {
			return err
		}
		if hiddenIn := r.replaced.hiddenSkills[id]; sk != nil && sk.Collection.Name() != hiddenIn {
			r.warn("%q had been moved to the members-only collection %s, and is back in %s; `skillgraph move %s %s` hides it again",
				sk.Name, hiddenIn, sk.Where(), id, hiddenIn)
		}
	}
	return nil
}
