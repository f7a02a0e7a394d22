package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client/importer"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

type lintOptions struct {
	strict bool
	importer.Options
}

func newLintCommand(a *app) *cobra.Command {
	opts := &lintOptions{}
	command := &cobra.Command{
		Use: "lint PATH...", Short: "Check skill folders, without a server", Args: cobra.MinimumNArgs(1),
		Long: "Print file:line: message for each finding. It exits 1 if a skill would be refused, or holds a credential or hidden characters.",
		RunE: a.local(opts.run),
	}
	command.Flags().BoolVar(&opts.strict, "strict", false, "exit 1 on any finding but a note")
	command.Flags().BoolVar(&opts.KeepIgnored, "keep-ignored", false, "also check the files that git ignores")
	command.Flags().BoolVar(&opts.ByPlugin, "by-plugin", false, "check what import --by-plugin would read")
	return command
}

func (opts *lintOptions) run(ctx context.Context, a *app, paths []string) error {
	groups, err := lintGroups(paths)
	if err != nil {
		return err
	}
	findings, skills := []skillmd.Finding{}, 0
	for _, group := range groups {
		found, n, err := opts.lint(ctx, a, group)
		if err != nil {
			return err
		}
		findings, skills = append(findings, found...), skills+n
	}
	return reportLint(a, findings, skills, opts.strict)
}

// lintGroups gathers the paths whose skills may not share a name. Each collection of an export stands alone.
func lintGroups(paths []string) ([][]string, error) {
	groups := [][]string{nil}
	for _, path := range paths {
		index, err := skillmd.ReadIndex(path)
		if err != nil {
			return nil, err
		}
		if index == nil {
			groups[0] = append(groups[0], path)
			continue
		}
		for _, c := range index.Collections {
			if c.HasContent(path) {
				groups = append(groups, []string{filepath.Join(path, c.Name)})
			}
		}
	}
	return groups, nil
}

// lint also returns the number of skills, and names what looks like one and was passed over.
func (opts *lintOptions) lint(ctx context.Context, a *app, paths []string) ([]skillmd.Finding, int, error) {
	finder := &importer.Finder{Options: opts.Options}
	defer finder.Close()
	for _, path := range paths {
		if err := finder.Add(ctx, path); err != nil {
			return nil, 0, err
		}
	}
	for _, skipped := range finder.Skipped {
		if skipped.HidesSkill {
			a.notef("%s", skipped)
		}
	}
	return finder.Lint(), finder.Len(), nil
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
