package cache

import (
	"cmp"
	"context"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// commandKey is that of what the server last said of a slash command in the scope: an id's key, or noSkill.
// It is a hash, since what was typed is part of a prompt.
func commandKey(typed string) string {
	return ".command-" + skill.HashOf(Wanted{Ref: typed}.key()).String()[:8]
}

const noSkill = "-"

// NoteCommand remembers which skill a slash command runs in the scope, or with nil, that it runs none.
func (c Cache) NoteCommand(typed string, s *client.Skill) {
	text := noSkill
	if s != nil {
		text = Wanted{Ref: s.Id}.key()
	}
	x := c.index()
	x.write(x.ownPath(commandKey(typed)), text)
}

// Invoke returns the copy that a slash command runs; nil if the stock has none, or cannot tell which of several.
// It fails for one that was recalled or is damaged.
func (s *Stock) Invoke(ctx context.Context, typed string, outage error) (*Copy, error) {
	x := s.cache.index()
	if skill.Slug(typed) == skill.ReservedCommand {
		return nil, nil
	}
	last := x.read(commandKey(typed))
	id := last.text
	if !isIDKey(id) {
		id = s.owner(typed, last.checkedAt)
	}
	if top, _ := x.lookUp(Wanted{Ref: id}); id == "" || top == "" {
		return nil, x.checkNotRecalled("", Wanted{Ref: cmp.Or(id, typed)})
	}
	now, cancel := context.WithCancel(ctx)
	cancel() // there is no time to wait for a prefetch
	kept, err := s.cache.Offline(now, Wanted{Ref: id}, outage)
	if err != nil || !hasCommand(kept.Command(), kept.Fetched.Provenance.Collection, typed) {
		return nil, err
	}
	return kept, nil
}

// owner returns the id of the one skill that has a command, among those that were checked after a time.
// It is empty if none or several have it.
func (s *Stock) owner(typed string, after time.Time) (id string) {
	for _, one := range s.copies {
		if hasCommand(one.Command, one.Provenance.Collection, typed) && one.checkedAt.After(after) {
			if id != "" {
				return ""
			}
			id = one.Id
		}
	}
	return id
}

// hasCommand reports whether what was typed after a slash is a command, alone or after its skill's collection.
func hasCommand(command string, collection *string, typed string) bool {
	qualified := skill.RefIn(*cmp.Or(collection, new(skill.PrivateName)), command)
	return command != "" && (skill.Slug(typed) == command || skill.ParseRef(typed).Canonical() == qualified)
}
