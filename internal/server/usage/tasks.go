package usage

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// followsWithin is how soon after a prompt a fetch must come to be its answer.
const followsWithin = 10 * time.Minute

// Answer gives each prompt the skill that its author fetched first after it, if any, and returns the prompts.
// The tasks are oldest first.
func Answer(tasks []skill.KeptTask) (prompts []skill.KeptTask) {
	last := map[string]int{}
	for _, t := range tasks {
		if t.Skill == "" {
			last[t.Chain] = len(prompts)
			prompts = append(prompts, t)
		} else if at, asked := last[t.Chain]; asked && t.At.Sub(prompts[at].At) <= followsWithin {
			prompts[at].Skill = cmp.Or(prompts[at].Skill, t.Skill)
		}
	}
	return slices.DeleteFunc(prompts, func(t skill.KeptTask) bool { return t.Text == "" }) // it was dismissed
}

// Pairing is a task, the skill that was fetched after it, and how often that happened.
type Pairing struct {
	Task, SkillID string
	Count         int
}

// Pairings sums the prompts that were answered. The most frequent come first, and among equals the newest.
func Pairings(prompts []skill.KeptTask) (all []Pairing) {
	places := map[[2]string]int{}
	for _, t := range slices.Backward(prompts) {
		if t.Skill == "" {
			continue
		}
		key := [2]string{t.Skill, strings.ToLower(t.Text)}
		if _, known := places[key]; !known {
			places[key] = len(all)
			all = append(all, Pairing{Task: t.Text, SkillID: t.Skill})
		}
		all[places[key]].Count++
	}
	slices.SortStableFunc(all, func(a, b Pairing) int { return b.Count - a.Count })
	return all
}
