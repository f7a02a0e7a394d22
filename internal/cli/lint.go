package cli

import (
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/skillmd"
)

func (a *app) lint() *cobra.Command {
	var strict bool
	command := &cobra.Command{
		Use: "lint PATH...", Short: "Check skill folders, without a server", Args: cobra.MinimumNArgs(1),
		Long:    "Print file:line: message for each finding. It exits 1 if a skill would be refused, or holds a credential or hidden characters.",
		Example: "  skillgraph lint skills --strict",
		RunE: func(_ *cobra.Command, paths []string) error {
			found := findSkills(paths)
			defer found.close()
			return a.reportLint(lintAll(found), len(found.folders), strict)
		},
	}
	command.Flags().BoolVar(&strict, "strict", false, "exit 1 on any finding")
	return command
}

func lintAll(found *foundSkills) []skillmd.Finding {
	findings := append([]skillmd.Finding{}, found.refused...)
	var all []candidate
	for _, folder := range found.folders {
		findings = append(findings, folder.Lint()...)
		if document, err := folder.Read(); err == nil {
			all = append(all, candidate{folder, document.Content})
		}
	}
	for _, namesakes := range byName(all) {
		findings = append(findings, clashes(namesakes)...)
	}
	return findings
}

func (a *app) reportLint(findings []skillmd.Finding, skills int, strict bool) error {
	severe := 0
	for _, finding := range findings {
		if finding.Severe {
			severe++
		}
	}
	err := a.print(findings, func() {
		for _, finding := range findings {
			if finding.Severe {
				finding.Message = "error: " + finding.Message
			}
			a.printf("%s", finding)
		}
		a.notef("%s checked: %s, %s", count(skills, "skill"), count(severe, "error"), count(len(findings)-severe, "warning"))
	})
	if err == nil && (severe > 0 || strict && len(findings) > 0) {
		return errReported
	}
	return err
}
