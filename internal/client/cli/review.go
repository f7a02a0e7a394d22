package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func newShowProposalCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "show ID|BATCH", Short: "Show a proposal's diff, risks, dependents and comments", Args: cobra.ExactArgs(1),
		Long: "Show a proposal, or each open one of a batch. `skillgraph proposal approve` then approves exactly what was shown.",
	}
	return a.remote(command, runShowProposal)
}

func runShowProposal(ctx context.Context, a *app, c *client.Client, args []string) error {
	ids, err := proposalIDs(ctx, c, args)
	if err != nil {
		return err
	}
	var all []*client.Examined
	for _, id := range ids {
		response, err := client.ExamineProposal(ctx, c, id)
		if err != nil {
			return err
		}
		all = append(all, response.Proposal)
	}
	var shown any = all
	if !skill.IsBatchID(args[0]) {
		shown = all[0]
	}
	printErr := a.print(shown, func() {
		for _, p := range all {
			a.printf("%s\n\n", describeProposal(p))
		}
		if slices.ContainsFunc(all, func(p *client.Examined) bool { return p.MayDecide && p.Conflict == nil }) {
			a.notef("To approve what is shown: skillgraph proposal approve %s", args[0])
		}
		for _, p := range all {
			if p.Conflict != nil && p.Refreshable {
				a.notef("To bring it up to date: skillgraph propose %s", p.Id)
			}
		}
	})
	err = rememberShown(c, all)
	if printErr != nil {
		return printErr
	}
	return err
}

// shownPath is the file with a proposal's digest as it was last shown.
func shownPath(c *client.Client, id string) string {
	return filepath.Join(statePath("shown"), skill.HashOf(c.Account(), id).String()[:32])
}

func rememberShown(c *client.Client, all []*client.Examined) error {
	for _, p := range all {
		if !p.MayDecide {
			continue
		}
		if err := safefile.Write(shownPath(c, p.Id), safefile.Cached, []byte(p.Digest)); err != nil {
			return fmt.Errorf("%w; to approve %s, give --digest", err, p.Id)
		}
	}
	return nil
}

// describeProposal indents what people wrote, so that it cannot pass for a finding or a part of the diff.
func describeProposal(p *client.Examined) string {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	line("%s: %s proposes to %s", p.Id, p.Author, skill.OneLine(p.Title))
	state := inWords(p.State)
	if p.DecidedBy != nil {
		state += " by " + *p.DecidedBy
	}
	line("State: %s. Version %d, of %s. Digest: %s", state, p.Version, showCell(p.UpdatedAt), p.Digest)
	if p.Conflict != nil {
		line("Conflict: %s", skill.OneLine(*p.Conflict))
	}
	describeOrigin(p, line)
	if p.Note != "" {
		line("\nNote:\n%s", quoted(p.Note))
	}
	if p.Review.Diff != "" {
		line("\n%s", strings.TrimSuffix(p.Review.Diff, "\n"))
	}
	describeReview(p, line)
	for _, c := range p.Comments {
		line("\n%s, %s, %s:\n%s", c.Author, showCell(c.CreatedAt), inWords(c.Action), quoted(c.Text))
	}
	if hasContent := p.Kind == string(skill.NewSkill) ||
		p.Kind == string(skill.ChangeSkill); hasContent && p.DecidedBy == nil {
		line("\nTo try it: skillgraph get %s", p.Id)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// describeOrigin says where in git a proposal came from.
func describeOrigin(p *client.Examined, line func(string, ...any)) {
	if from := p.Source.Sourced(); from != nil && from.Commit != "" {
		line("Source: %s, at commit %.12s", skill.OneLine(from.Where()), skill.OneLine(from.Commit))
	} else if from != nil {
		line("Source: %s, in no commit", skill.OneLine(from.Where()))
	}
	if c := p.Commit; c != nil {
		line("\nLast changed in commit %.12s by %s, as %s reports:\n%s", c.ID, skill.OneLine(c.Author), p.Author,
			quoted(c.Message))
	}
}

func describeReview(p *client.Examined, line func(string, ...any)) {
	if len(p.Review.Findings) > 0 {
		line("\nFindings (what to look at twice, and no proof that the rest is safe):")
	} else if p.DecidedBy == nil {
		line("\nNo findings. That is no proof that it is safe: read the diff.")
	}
	for _, f := range p.Review.Findings {
		place := f.File
		if f.Line > 0 {
			place += ":" + strconv.Itoa(f.Line)
		}
		line("  %-16s %s", inWords(f.Kind), skill.OneLine(place+": "+f.Message))
	}
	if len(p.Review.Dependents) > 0 {
		line("\nSkills that depend on it:")
	}
	for _, s := range p.Review.Dependents {
		line("  %s", skill.OneLine(s.QualifiedName))
	}
	if len(p.Review.Lookalikes) > 0 {
		line("\nSkills that matching could confuse it with:")
	}
	for _, m := range p.Review.Lookalikes {
		line("  %.2f %s", m.Confidence, skill.OneLine(m.Skill.QualifiedName))
	}
	if len(p.Review.Broken) > 0 {
		line("\nIts examples that it would break:")
	}
	for _, s := range p.Review.Broken {
		winner := "nothing"
		if s.Winner != nil {
			winner = skill.OneLine(s.Winner.QualifiedName)
		}
		line("  %q would find %s", s.Task, winner)
	}
	if len(p.Review.Taken) > 0 {
		line("\nTasks like these examples of other skills could go to it:")
	}
	for _, s := range p.Review.Taken {
		line("  %q from %s", s.Task, skill.OneLine(s.Skill.QualifiedName))
	}
	if p.Review.Partial {
		line("\nThere were too many examples to try them all.")
	}
}

func quoted(text string) string {
	return "  > " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  > ")
}
