package skill

import (
	"strings"
)

// UsageSums is some tallies, added up by each thing that they are counted by.
type UsageSums struct {
	BySkill, ByAgent Sums[string]
	ByDay            Sums[Day]
	ByRevision       Sums[int]
	ByProject        Sums[ProjectID]
}

// NewUsageSums returns those of no tallies.
func NewUsageSums() *UsageSums {
	return &UsageSums{Sums[string]{}, Sums[string]{}, Sums[Day]{}, Sums[int]{}, Sums[ProjectID]{}}
}

// Add adds a tally. It keeps none of the key's text, which may be part of a much longer one.
func (s *UsageSums) Add(key TallyKey, counts Counts) {
	s.BySkill.add(key.Skill, counts, strings.Clone)
	s.ByAgent.add(key.Agent, counts, strings.Clone)
	s.ByDay.add(key.Day, counts, nil)
	s.ByRevision.add(key.Revision, counts, nil)
	s.ByProject.add(key.Project, counts, func(p ProjectID) ProjectID {
		return ProjectID{Name: strings.Clone(p.Name), Key: strings.Clone(p.Key)}
	})
}

// Sums has counts by a key.
type Sums[K comparable] map[K]*Counts

func (s Sums[K]) add(key K, counts Counts, clone func(K) K) {
	if sum := s[key]; sum != nil {
		*sum = sum.Plus(counts)
		return
	}
	if clone != nil {
		key = clone(key)
	}
	s[key] = new(counts)
}

// Tallies lists the sums, in no order, each under its key's name.
func (s Sums[K]) Tallies(name func(K) string) []Tally {
	tallies := make([]Tally, 0, len(s))
	for key, counts := range s {
		tallies = append(tallies, Tally{Key: name(key), Counts: *counts})
	}
	return tallies
}
