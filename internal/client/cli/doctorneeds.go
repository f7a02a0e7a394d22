package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// checkNeeds names each program and variable that the scope's skills need and this machine lacks.
// That is no problem of the install: a person may never use those skills.
func checkNeeds(ctx context.Context, c *client.Client) (checks []check) {
	skillsByNeed := map[string][]string{}
	for s, err := range c.ListAllNeeds(ctx) {
		if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.InScope {
			return nil // the check of the project has reported it
		} else if err != nil {
			return []check{{"needs", false, "what the skills need could not be read: " + err.Error()}}
		}
		for _, need := range eachNeed(delivery.Lacking(s.Needs())) {
			skillsByNeed[need] = append(skillsByNeed[need], s.Name)
		}
	}
	for _, need := range slices.Sorted(maps.Keys(skillsByNeed)) {
		names := skillsByNeed[need]
		message := fmt.Sprintf("this machine lacks %s, for %s", need, skill.ListNames(names, len(names)))
		checks = append(checks, check{"needs", true, message})
	}
	return checks
}

func eachNeed(needs skill.Needs) (texts []string) {
	for _, program := range needs.Programs {
		texts = append(texts, skill.Needs{Programs: []string{program}}.String())
	}
	if len(needs.AnyProgram) > 0 {
		texts = append(texts, skill.Needs{AnyProgram: needs.AnyProgram}.String())
	}
	for _, variable := range needs.Variables {
		texts = append(texts, skill.Needs{Variables: []string{variable}}.String())
	}
	return texts
}
