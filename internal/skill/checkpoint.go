package skill

import (
	"cmp"
	"slices"
	"time"
)

// Limits on what a collection remembers of its imports.
const (
	MaxCheckpoints = 200
	// MaxEarlierCommits bounds Checkpoint.Earlier.
	MaxEarlierCommits = 50
)

// Checkpoint is what a collection remembers of its last import from one folder of a source.
type Checkpoint struct {
	URL string `json:"url"`
	// Dir is the folder that was imported; empty for the whole repository.
	Dir string `json:"dir"`
	// Exclude has the repository's Exclusions, which are the same in all of its checkpoints.
	Exclude []string `json:"exclude"`
	// Commit is the one that was read. It is empty if the source is not in git.
	Commit      string     `json:"commit"`
	CommittedAt *time.Time `json:"committedAt"`
	// Earlier has some commits that came before it, for a clone that lacks the history.
	Earlier []string `json:"earlier"`
}

// Validate reports why the checkpoint cannot be stored.
func (c *Checkpoint) Validate() error {
	if err := (&Sourced{Source: Source{URL: c.URL, Dir: c.Dir}}).Validate(); err != nil {
		return err
	}
	if len(c.Earlier) > MaxEarlierCommits {
		return Errorf(TooLarge, "a checkpoint has at most %d earlier commits", MaxEarlierCommits)
	}
	for _, id := range Distinct(append([]string{c.Commit}, c.Earlier...)) {
		if err := validateCommitID(id); err != nil {
			return err
		}
	}
	return Exclusions(c.Exclude).Validate()
}

func (c *Checkpoint) holds(dir string) bool {
	_, inside := Within(cmp.Or(c.Dir, "."), cmp.Or(dir, "."))
	return inside
}

// Checkpoints are those of one collection, oldest first.
type Checkpoints []Checkpoint

// Of returns those of one repository.
func (all Checkpoints) Of(url string) Checkpoints {
	return slices.DeleteFunc(slices.Clone(all), func(c Checkpoint) bool { return !SameRepository(c.URL, url) })
}

// Overlapping returns those that an import of a source would follow:
// that of the nearest folder around it, and those of the folders inside it.
func (all Checkpoints) Overlapping(s Source) (found Checkpoints) {
	var nearest *Checkpoint
	read := Checkpoint{Dir: s.Dir}
	for _, c := range all.Of(s.URL) {
		if c.holds(s.Dir) && (nearest == nil || nearest.holds(c.Dir)) {
			nearest = &c
		} else if read.holds(c.Dir) {
			found = append(found, c)
		}
	}
	if nearest != nil {
		found = slices.Insert(found, 0, *nearest)
	}
	return found
}

// With returns the checkpoints after another import. Past the limit, the oldest that excludes nothing is forgotten.
func (all Checkpoints) With(next Checkpoint) (Checkpoints, error) {
	var kept Checkpoints
	for _, c := range all {
		if SameRepository(c.URL, next.URL) {
			if next.holds(c.Dir) {
				continue
			}
			c.Exclude = next.Exclude
		}
		kept = append(kept, c)
	}
	if len(kept) >= MaxCheckpoints {
		oldest := slices.IndexFunc(kept, func(c Checkpoint) bool { return len(c.Exclude) == 0 })
		if oldest < 0 {
			return nil, Errorf(TooLarge, "a collection remembers the exclusions of at most %d folders", MaxCheckpoints)
		}
		kept = slices.Delete(kept, oldest, oldest+1)
	}
	return append(kept, next), nil
}
