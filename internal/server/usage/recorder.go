// Package usage counts what is done with skills, writes the counts in batches, and reports on them.
// Counting never waits for the database.
package usage

import (
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// These bound what waits for the database. Past them, uses go uncounted.
	maxTallies, maxProjects, maxTasks = 50_000, 200, 5000
	maxScopes                         = 2000
	// These bound what one user adds to the database in a day, on one replica.
	dailyTallies, dailyProjects, dailyTasks = 2000, 50, 2000
	dailyScopes                             = 200
	// OtherLabel stands for the projects and agents of a user who is past that,
	// and for projects that a reader may not know of.
	OtherLabel = "(other)"
	// choiceFresh is how long a project's unchanged choice is not written again.
	choiceFresh = 10 * time.Minute
)

// Recorder counts for one server. Its methods that only report also work on a nil one.
type Recorder struct {
	options Options
	seed    maphash.Seed

	mu      sync.Mutex
	pending skill.UsageBatch
	totals  skill.Counts
	// today is the day that allowances and reported are of.
	today      skill.Day
	allowances map[string]*allowance
	reported   map[string]queuedChoice

	// flushing is held from taking a batch until it is stored.
	flushing   chan struct{}
	popularity atomic.Pointer[skill.Popularity]
}

// An allowance is what a user has added today.
type allowance struct {
	tallies  map[uint64]bool
	projects map[string]bool
	scopes   map[uint64]bool
	tasks    int
}

// A queuedChoice is a project's choice as it was last queued.
type queuedChoice struct {
	sum uint64
	at  time.Time
}

func newBatch() skill.UsageBatch {
	return skill.UsageBatch{
		Tallies: map[skill.TallyKey]skill.Counts{}, Visits: map[skill.Visit]skill.Day{},
		Choices: map[string]skill.ProjectChoice{}, Scopes: map[skill.ProjectScope]skill.Day{},
	}
}

// allowanceOf needs the lock.
func (r *Recorder) allowanceOf(user string) *allowance {
	if today := skill.DayOf(time.Now()); today != r.today {
		r.today = today
		r.allowances = map[string]*allowance{}
		r.reported = map[string]queuedChoice{}
	}
	if r.allowances[user] == nil {
		r.allowances[user] = &allowance{
			tallies: map[uint64]bool{}, projects: map[string]bool{}, scopes: map[uint64]bool{},
		}
	}
	return r.allowances[user]
}

// Count adds one use of a skill's revision. The user is empty for an anonymous caller.
func (r *Recorder) Count(user string, use *skill.Use, kind skill.UseKind, id string, revision int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	allowed := r.allowanceOf(user)
	key := skill.TallyKey{Day: r.today, Skill: id, Revision: revision, Project: use.ProjectID(), Agent: use.Agent}
	if sum := maphash.Comparable(r.seed, key); len(allowed.tallies) < dailyTallies {
		allowed.tallies[sum] = true
	} else if !allowed.tallies[sum] {
		key.Project, key.Agent = skill.ProjectID{Name: OtherLabel}, OtherLabel
	}
	r.totals = r.totals.Plus(skill.CountOf(kind))
	r.add(key, skill.CountOf(kind))
	if user != "" && kind != skill.Suggested && len(r.pending.Visits) < maxTallies {
		r.pending.Visits[skill.Visit{Skill: id, Person: skill.HashOf(id, user).String()}] = r.today
	}
}

func (r *Recorder) add(key skill.TallyKey, counts skill.Counts) {
	if sum, known := r.pending.Tallies[key]; known || len(r.pending.Tallies) < maxTallies {
		r.pending.Tallies[key] = sum.Plus(counts)
	}
}

// NoteScope records the collections that a project uses. It reports false if there is no room for that,
// and the project must then not be named.
func (r *Recorder) NoteScope(user string, scope skill.ProjectScope) bool {
	sum := maphash.Comparable(r.seed, scope)
	r.mu.Lock()
	defer r.mu.Unlock()
	allowed := r.allowanceOf(user)
	if allowed.scopes[sum] {
		return true
	}
	if len(allowed.scopes) >= dailyScopes || len(r.pending.Scopes) >= maxScopes {
		return false
	}
	allowed.scopes[sum] = true
	r.pending.Scopes[scope] = r.today
	return true
}

// NoteChoice records all that a project pins and names now.
func (r *Recorder) NoteChoice(user string, choice skill.ProjectChoice) {
	var sum uint64
	for _, pin := range choice.Pins {
		sum += maphash.Comparable(r.seed, pin)
	}
	for _, id := range choice.Named {
		sum += maphash.String(r.seed, id)
	}
	project := choice.Project.String()
	r.mu.Lock()
	defer r.mu.Unlock()
	allowed := r.allowanceOf(user)
	last := r.reported[project]
	switch {
	case last.sum == sum && time.Since(last.at) < choiceFresh:
	case len(r.pending.Choices) >= maxProjects || len(allowed.projects) >= dailyProjects && !allowed.projects[project]:
	default:
		allowed.projects[project] = true
		r.reported[project] = queuedChoice{sum, time.Now()}
		choice.Day = r.today
		r.pending.Choices[project] = choice
	}
}

// Keep stores a prompt, or a fetch that may follow one. The caller has checked KeepsPrompts.
func (r *Recorder) Keep(user string, project skill.ProjectID, task skill.KeptTask) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if allowed := r.allowanceOf(user); allowed.tasks < dailyTasks && len(r.pending.Tasks) < maxTasks {
		allowed.tasks++
		task.At = time.Now().Truncate(time.Microsecond)
		task.Chain = skill.HashOf(user, project.String()).String()
		r.pending.Tasks = append(r.pending.Tasks, task)
	}
}

// KeepsPrompts is how long prompts are kept; 0 if they are not.
func (r *Recorder) KeepsPrompts() time.Duration {
	if r == nil {
		return 0
	}
	return r.options.KeepPrompts
}

// Totals is all that this process has counted.
func (r *Recorder) Totals() skill.Counts {
	if r == nil {
		return skill.Counts{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.totals
}

var noPopularity = &skill.Popularity{Taken: map[string]int64{}}

// Popularity returns the same pointer for as long as no count has changed.
func (r *Recorder) Popularity() *skill.Popularity {
	if r == nil {
		return noPopularity
	}
	return r.popularity.Load()
}

func (r *Recorder) take() (batch skill.UsageBatch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	batch = r.pending
	r.pending = newBatch()
	return batch
}

// putBack returns a batch that was not stored. What came since wins.
func (r *Recorder) putBack(batch skill.UsageBatch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	since := r.pending
	r.pending = batch
	for key, counts := range since.Tallies {
		r.add(key, counts)
	}
	if len(batch.Visits) < maxTallies {
		maps.Copy(batch.Visits, since.Visits)
	}
	maps.Copy(batch.Scopes, since.Scopes) // none may be lost while its counts are kept
	if len(batch.Choices) < maxProjects {
		maps.Copy(batch.Choices, since.Choices)
	}
	r.pending.Tasks = slices.Concat(batch.Tasks, since.Tasks[:min(len(since.Tasks), maxTasks-len(batch.Tasks))])
}
