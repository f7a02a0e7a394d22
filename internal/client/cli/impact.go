package cli

import (
	"context"
	"fmt"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// previewImpact says which skills and projects rely on a skill in any state, as part of a command's preview.
func previewImpact(ctx context.Context, a *app, c *client.Client, skillID string) error {
	impact, err := readImpact(ctx, c, skillID)
	if err != nil {
		return err
	}
	lines := describeImpact(impact)
	if !impact.Counting {
		lines = append(lines, "This server does not count use, so it cannot tell which projects rely on it.")
	} else if len(lines) == 0 {
		lines = append(lines, "No skill refers to it, and no project is known to use it.")
	}
	for _, line := range lines {
		a.preview("%s", line)
	}
	return nil
}

// warnOfImpact says on standard error what relies on a skill, if anything does, before a step that can be undone.
// It then asks a person at a terminal whether to go on, unless yes is set. A script is never asked.
func warnOfImpact(ctx context.Context, a *app, c *client.Client, skillID string, yes bool, question string) error {
	impact, err := readImpact(ctx, c, skillID)
	if err != nil {
		return err
	}
	lines := describeImpact(impact)
	for _, line := range lines {
		a.notef("%s", line)
	}
	if yes || len(lines) == 0 || !isTerminal(a.in) || !isTerminal(a.err) {
		return nil
	}
	return a.confirm(question, "nothing was changed")
}

func readImpact(ctx context.Context, c *client.Client, skillID string) (*client.Impact, error) {
	response, err := client.GetImpact(ctx, c, c.Unpinned().Scope(), skillID)
	return &response.SkillImpact, err
}

// describeImpact is empty if nothing is known to rely on the skill.
func describeImpact(impact *client.Impact) []string {
	const maxProjects = 20
	lines := describeReferrers(impact)
	projects := impact.Projects
	if projects.TotalCount > 0 {
		lines = append(lines, fmt.Sprintf("Since %s, %s relied on %q:", impact.Since,
			count(projects.TotalCount, "project"), impact.SkillName))
	}
	for _, r := range projects.Nodes[:min(len(projects.Nodes), maxProjects)] {
		lines = append(lines,
			fmt.Sprintf("  %s: %s (last seen %s)", skill.OneLine(r.Project), howRelied(r), r.LastSeen))
	}
	if more := projects.TotalCount - maxProjects; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more, which `skillgraph usage %s` lists", more, impact.SkillId))
	}
	return lines
}

func describeReferrers(impact *client.Impact) (lines []string) {
	say := func(how string, skills []client.Named) {
		names := make([]string, len(skills))
		for i, s := range skills {
			names[i] = s.QualifiedName
		}
		if len(names) > 0 {
			lines = append(lines, fmt.Sprintf("%q is %s by %s: %s", impact.SkillName, how, count(len(names), "skill"),
				skill.ListNames(names, len(names))))
		}
	}
	say("required", impact.RequiredBy)
	say("mentioned", impact.MentionedBy)
	return lines
}

func howRelied(r client.Reliance) string { return skill.DescribeReliance(r.Named, r.Pinned, r.Taken) }

func printReliances(a *app, title string, all client.Reliances) {
	printSection(a, title, "PROJECT\tSKILL\tHOW\tLAST SEEN", all.Nodes, func(r client.Reliance) []any {
		name := r.SkillName
		if r.Retired != "" {
			name += " (" + r.Retired + ")"
		}
		return []any{r.Project, name, howRelied(r), r.LastSeen}
	})
	if more := all.TotalCount - len(all.Nodes); more > 0 {
		a.printf("%d more are left out.", more)
	}
}
