package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client/importer"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

type lintOptions struct {
	strict bool
	finder importer.Finder
}

func newLintCommand(a *app) *cobra.Command {
	opts := &lintOptions{}
	command := &cobra.Command{
		Use: "lint PATH...", Short: "Check skill folders, without a server", Args: cobra.MinimumNArgs(1),
		Long:    "Print file:line: message for each finding. It exits 1 if a skill would be refused, or holds a credential or hidden characters.",
		Example: "  skillgraph lint skills --strict",
		RunE:    a.local(opts.run),
	}
	command.Flags().BoolVar(&opts.strict, "strict", false, "exit 1 on any finding but a note")
	command.Flags().BoolVar(&opts.finder.KeepIgnored, "keep-ignored", false, "also check the files that git ignores")
	command.Flags().BoolVar(&opts.finder.ByPlugin, "by-plugin", false, "let skills of different plugins share a name")
	return command
}

func (opts *lintOptions) run(ctx context.Context, a *app, paths []string) error {
	defer opts.finder.Close()
	for _, path := range paths {
		if err := opts.finder.Add(ctx, path); err != nil {
			return err
		}
	}
	for _, skipped := range opts.finder.Skipped {
		if skipped.HidesSkill && opts.finder.Len() > 0 { // otherwise the refusal says it
			a.notef("%s", skipped)
		}
	}
	return reportLint(a, opts.finder.Lint(), opts.finder.Len(), opts.strict)
}

func reportLint(a *app, findings []skillmd.Finding, skills int, strict bool) error {
	if !strict {
		findings = slices.DeleteFunc(findings, func(f skillmd.Finding) bool { return f.Note })
	}
	severe, warnings := 0, 0
	for _, finding := range findings {
		if finding.Severe {
			severe++
		} else if !finding.Note {
			warnings++
		}
	}
	err := a.print(findings, func() {
		for _, finding := range findings {
			if finding.Severe {
				finding.Message = "error: " + finding.Message
			} else if finding.Note {
				finding.Message = "note: " + finding.Message
			}
			a.printf("%s", finding)
		}
		a.notef("%s checked: %s, %s", count(skills, "skill"), count(severe, "error"), count(warnings, "warning"))
	})
	if err == nil && (severe > 0 || strict && warnings > 0) {
		return errReported
	}
	return err
}

// warnOfDangers tells of the credentials and hidden characters in a text that is being saved.
func warnOfDangers(a *app, label, text string) {
	for _, finding := range skillmd.Dangers(text) {
		finding.File = label
		a.notef("warning: %s", finding)
	}
}
