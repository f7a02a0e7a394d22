// Package hook answers a coding agent's events:
// it lists, suggests and runs skills, and remembers what each conversation was told.
package hook

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/dirsync"
	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// The hook never delays a turn by a second:
// its requests end at Patience, and it then has Reserve to answer from the cache before its process ends.
const (
	Patience = 700 * time.Millisecond
	Reserve  = 200 * time.Millisecond
)

// A start is how long the start of a conversation took.
type start struct {
	Ended time.Time     `json:"ended"`
	Took  time.Duration `json:"took"`
}

// patienceAfter is how long the next event may wait.
// One that follows at once is part of the same turn, so the two share a limit.
func (s start) patienceAfter(patience time.Duration, now time.Time) time.Duration {
	const atOnce = 2 * time.Second
	if now.Sub(s.Ended) > atOnce {
		return patience
	}
	return min(patience, patience/4+max(0, patience-s.Took))
}

// Hook answers one event of a harness.
type Hook struct {
	Harness *harness.Harness
	// Cache has the client. The hook runs outside an agent's sandbox, so it fills the cache for the commands inside.
	cache.Cache
	// Background starts the prefetch in a file, and outlives the hook; nil to prefetch nothing.
	Background func(file string) error
	// Project finds the project of a folder; nil to use none.
	Project func(dir string) (*project.Project, error)
	// Switched holds a notice once another registry has answered than last time; nil if nobody keeps track.
	Switched *atomic.Pointer[string]
	// StateDir is where it remembers what each conversation was told.
	StateDir string
	// Home knows the synced folders.
	Home dirsync.Home
	// Patience is how long one event may wait for the server.
	Patience time.Duration
	// Install tells a user's install from a project's, so that only one of them answers.
	Install string
}

// Run reads an event and returns the answer for the harness; nil when there is nothing to tell the agent.
func (h Hook) Run(ctx context.Context, input io.Reader) ([]byte, error) {
	e, err := h.Harness.ReadEvent(input)
	if err != nil || e.Occasion == harness.Unknown || h.leftToOwnHook(e) {
		return nil, err
	}
	r := reply{
		Hook: h, event: e, memory: &memory{
			dir: h.StateDir, key: skill.HashOf(h.Client.URL(), h.Harness.Name, e.SessionID).String(),
		},
	}
	text, err := r.handle(ctx, e)
	r.startPrefetch()
	if h.Switched != nil && h.Switched.Load() != nil {
		r.notice = "Skillgraph: " + *h.Switched.Load()
		text = join("Tell the user this. "+r.notice+".\n", text)
	}
	text = join(r.recalled, text)
	if len(r.recalledNames) > 0 {
		r.notice = "Skillgraph: recalled, so do not use: " + skill.ListNames(r.recalledNames, len(r.recalledNames))
	}
	if text == "" {
		return nil, err
	}
	return json.Marshal(h.Harness.Dialect.Answer(e, text, r.notice))
}

func (r *reply) handle(ctx context.Context, e *harness.Event) (string, error) {
	switch e.Occasion {
	case harness.Configuring:
		return strings.Join(dirsync.UserOnlyIn(r.Harness.SkillFolders(e.Dir)), "\n"), nil
	case harness.UsedTool, harness.RanSkill:
		r.countNative(e)
		return "", nil
	case harness.Compacting:
		r.memory.load()
		r.noteCompaction(e)
		r.memory.save()
		return "", nil
	}
	if !r.claim(e) {
		return "", nil
	}
	if e.Occasion == harness.Delegated {
		return r.brief(ctx, e)
	}
	r.memory.load()
	defer r.memory.save()
	return r.converse(ctx, e)
}

// brief gives a subagent the list. It shares its parent's conversation, but not what that was told.
func (r *reply) brief(ctx context.Context, e *harness.Event) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Patience)
	defer cancel()
	if err := r.enter(e.Dir); err != nil {
		return "", err
	}
	r.fresh = true
	return r.ask(ctx, e)
}

func (r *reply) converse(ctx context.Context, e *harness.Event) (string, error) {
	m := r.memory
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, m.Start.patienceAfter(r.Patience, began))
	defer cancel()
	text, err := r.answer(ctx, e)
	m.Start = start{}
	if e.Occasion == harness.Started {
		m.Start = start{Ended: time.Now(), Took: time.Since(began)}
	}
	return text, err
}
