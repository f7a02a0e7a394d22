package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A batch is one request and one transaction. These keep it well under the server's limits, and short for other writers.
const (
	batchSkills = 200
	batchFiles  = 5000
	batchBytes  = 4 << 20

	refused = "REFUSED"
)

type importOptions struct{ force, dryRun, private, slashCommands bool }

type importResult struct {
	client.ImportResult
	File string `json:"file"`
}

// An importer sends skills in batches, and gathers what became of each.
type importer struct {
	Version  string            `json:"version"`
	Results  []importResult    `json:"results"`
	Warnings []skillmd.Finding `json:"warnings"`

	client       *client.Client
	options      importOptions
	batch        []client.ImportSkillInput
	batchPaths   []string
	files, bytes int
}

func (a *app) importSkills() *cobra.Command {
	var o importOptions
	command := &cobra.Command{
		Use: "import PATH...", Short: "Publish skill folders, files or zips", Args: cobra.MinimumNArgs(1),
		Long:    "Create or update every skill found under each PATH. It is safe to repeat, and exits 1 if any skill was refused.",
		Example: "  skillgraph import ~/.claude/skills\n  skillgraph import draft/SKILL.md --private\n  skillgraph import skills.zip --dry-run",
	}
	command.Flags().BoolVar(&o.force, "force", false, "replace a built-in, or a skill that was edited or archived in the registry")
	command.Flags().BoolVar(&o.dryRun, "dry-run", false, "say what would be done, and do nothing")
	command.Flags().BoolVar(&o.private, "private", false, "write to your own layer instead of the commons")
	command.Flags().BoolVar(&o.slashCommands, "slash-commands", false, "make a slash command of each skill that takes arguments, unless it says otherwise")
	return a.remote(command, func(ctx context.Context, c *client.Client, paths []string) error {
		im := &importer{client: c, options: o, Results: []importResult{}, Warnings: []skillmd.Finding{}}
		if err := im.flush(ctx); err != nil { // an empty batch: a missing server or right is reported before any reading
			return err
		}
		found := findSkills(paths)
		defer found.close()
		err := im.run(ctx, found, a.progress(len(found.folders)))
		if err != nil && len(im.Results) > 0 {
			return fmt.Errorf("%w\nThe import stopped after %s, each stored whole or not at all. Run it again to finish", err, count(len(im.Results), "skill"))
		} else if err != nil {
			return err
		}
		return a.reportImport(im)
	})
}

func (a *app) progress(total int) *progressbar.ProgressBar {
	out := io.Discard
	if isTerminal(a.Err) {
		out = a.Err
	}
	return progressbar.NewOptions(total, progressbar.OptionSetWriter(out), progressbar.OptionSetDescription("importing"),
		progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(50*time.Millisecond))
}

func (im *importer) run(ctx context.Context, found *foundSkills, progress *progressbar.ProgressBar) error {
	defer func() { _ = progress.Finish() }()
	im.Warnings = append(im.Warnings, found.skipped...)
	for _, finding := range found.refused {
		im.refuse("", finding)
	}
	for _, c := range im.read(found.folders) {
		_ = progress.Add(1)
		bundle, skipped, err := c.folder.Bundle(c.content)
		if err != nil {
			im.refuse(c.content.Name, err)
			continue
		}
		im.Warnings = append(im.Warnings, skipped...)
		if err := im.add(ctx, bundle, c.folder.Path()); err != nil {
			return err
		}
	}
	return im.flush(ctx)
}

// read parses every SKILL.md before any is sent, so that neither of two with one name wins by coming first.
func (im *importer) read(folders []*skillmd.Folder) (accepted []candidate) {
	var all []candidate
	for _, folder := range folders {
		if document := im.readOne(folder); document != nil {
			all = append(all, candidate{folder, document.Content})
		}
	}
	for _, namesakes := range byName(all) {
		findings := clashes(namesakes)
		if len(findings) == 0 || !findings[0].Severe {
			accepted = append(accepted, namesakes[0])
			im.Warnings = append(im.Warnings, findings...)
			continue
		}
		for i, finding := range findings {
			im.refuse(namesakes[i].content.Name, finding)
		}
	}
	return accepted
}

// readOne returns nil for a skill that is refused or passed over.
func (im *importer) readOne(folder *skillmd.Folder) *skillmd.Document {
	warn := func(message string) {
		im.Warnings = append(im.Warnings, skillmd.Finding{File: folder.Path(), Message: message})
	}
	document, err := folder.Read()
	switch {
	case folder.Installed() || err == nil && document.Rendered:
		warn("skipped: skillgraph wrote this copy for an agent; to change the skill, use `skillgraph edit`, or export it")
		return nil
	case err != nil:
		im.refuse("", err)
		return nil
	case document.LacksCommand && im.options.slashCommands:
		document.UserFacing = true
	case document.LacksCommand:
		warn("it takes arguments but is no slash command; add user_facing: true, or import with --slash-commands")
	}
	im.Warnings = append(im.Warnings, document.Warnings...)
	return document
}

func (im *importer) refuse(name string, err error) {
	finding, _ := errors.AsType[skillmd.Finding](err)
	im.Results = append(im.Results, importResult{File: finding.File, ImportResult: client.ImportResult{
		Name: name, Outcome: refused, Code: new(string(skill.AsError(err).Code)), Message: new(err.Error()),
	}})
}

func (im *importer) add(ctx context.Context, b *skill.Bundle, path string) error {
	// Frontmatter weighs more, because the server also bounds the number of JSON values.
	size := len(b.Body) + len(b.Description) + 16*(len(b.Frontmatter)+len(strings.Join(b.ToolWhitelist, ",")))
	for _, f := range b.Files {
		size += f.Size
	}
	if len(im.batch) == batchSkills || len(im.batch) > 0 && (im.bytes+size > batchBytes || im.files+len(b.Files) > batchFiles) {
		if err := im.flush(ctx); err != nil {
			return err
		}
	}
	im.batch, im.batchPaths = append(im.batch, client.NewImportSkillInput(b)), append(im.batchPaths, path)
	im.bytes, im.files = im.bytes+size, im.files+len(b.Files)
	return nil
}

func layerOf(private bool) skill.Layer {
	if private {
		return skill.Private
	}
	return skill.Commons
}

func (im *importer) flush(ctx context.Context) error {
	response, err := client.ImportSkills(ctx, im.client, append([]client.ImportSkillInput{}, im.batch...), string(layerOf(im.options.private)), im.options.force, im.options.dryRun)
	if client.HasCode(err, skill.Forbidden) && !im.options.private {
		return fmt.Errorf("%w; --private imports into your own layer", err)
	} else if err != nil {
		return err
	}
	for i, result := range response.ImportSkills.Results {
		if result.Message != nil {
			result.Message = new(im.batchPaths[i] + ": " + *result.Message)
		}
		im.Results = append(im.Results, importResult{result, im.batchPaths[i]})
	}
	im.Version, im.batch, im.batchPaths, im.files, im.bytes = response.ImportSkills.Version, nil, nil, 0, 0
	return nil
}

func (a *app) reportImport(im *importer) error {
	totals := map[string]int{}
	for _, r := range im.Results {
		totals[r.Outcome]++
	}
	err := a.print(im, func() {
		for _, warning := range im.Warnings {
			a.notef("warning: %s", warning)
		}
		for _, r := range im.Results {
			if r.Outcome == "CREATED" || r.Outcome == "UPDATED" {
				a.printf("%-9s %s", strings.ToLower(r.Outcome), skill.OneLine(r.Name))
			}
		}
		for _, r := range im.Results { // last, where they will be seen
			if r.Message != nil {
				a.notef("%-9s %s", strings.ToLower(r.Outcome), *r.Message)
			}
		}
		ending := "version " + im.Version
		if im.options.dryRun {
			ending = "a dry run, so nothing was written"
		}
		a.printf("%d created, %d updated, %d unchanged, %d refused; %s", totals["CREATED"], totals["UPDATED"], totals["UNCHANGED"], totals[refused], ending)
	})
	if err == nil && totals[refused] > 0 {
		return errReported
	}
	return err
}
