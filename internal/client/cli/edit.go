package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

type editOptions struct {
	review *proposing
	file   string
}

func newEditCommand(a *app) *cobra.Command {
	opts := &editOptions{}
	command := newSkillCommand(a, "edit", "Edit a skill's SKILL.md in $EDITOR")
	command.Long = "Open a skill in $VISUAL or $EDITOR, and save it as a new revision. If the save is refused, your text is kept in a file.\n" +
		"In a collection with review it becomes a proposal. With a proposal's id, it updates that."
	opts.review = addPropose(command)
	command.Flags().StringVar(&opts.file, "file", "", "save this file instead of opening an editor; - is standard input")
	return a.authoring(command, opts.run)
}

func (opts *editOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	response, err := client.GetMarkdown(ctx, c, c.Scope(), args[0])
	if err != nil {
		return err
	}
	s := response.FindSkill
	if opts.file != "" {
		return saveFile(ctx, a, c, &s.Summary, opts.file, opts.review)
	}
	draft, err := writeDraft(s)
	if err != nil {
		return err
	}
	if err = openEditor(a, draft); err == nil {
		err = saveFile(ctx, a, c, &s.Summary, draft, opts.review)
	}
	if text, _ := os.ReadFile(draft); err == nil || string(text) == s.Markdown {
		return cmp.Or(err, os.Remove(draft))
	}
	return keptDraft(ctx, c, err, &s.Summary, draft)
}

func keptDraft(ctx context.Context, c *client.Client, err error, s *client.Summary, draft string) error {
	next := "Mend it"
	if now, failed := client.FindSkill(ctx, c, c.Scope(), s.Id, false); failed == nil && !skill.IsProposalID(s.Id) && now.FindSkill.Provenance.Revision != s.Provenance.Revision {
		next = fmt.Sprintf("See what changed with `skillgraph diff %s %d`, merge", s.Ref(), s.Provenance.Revision)
	}
	return fmt.Errorf("%w\nYour text is kept in %s\n%s, then run: %s", err, draft, next, shellquote.Join("skillgraph", "edit", s.Ref(), "--file", draft))
}

// writeDraft writes where the file will survive a reboot.
func writeDraft(s *client.GetMarkdownFindSkill) (string, error) {
	if err := os.MkdirAll(statePath("drafts"), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(statePath("drafts"), skill.FolderName(s.Name)+"-*.md")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(s.Markdown)
	return file.Name(), cmp.Or(err, file.Close())
}

func openEditor(a *app, path string) error {
	name := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	editor := exec.Command("sh", "-c", cmp.Or(name, "vi")+` "$1"`, "editor", path) //nolint:noctx // an interrupt is the editor's to handle
	if runtime.GOOS == "windows" {
		editor = exec.Command("cmd", "/c", cmp.Or(name, "notepad"), path) //nolint:noctx // as above
	}
	editor.Stdin, editor.Stdout, editor.Stderr = a.in, a.err, a.err
	if err := editor.Run(); err != nil {
		return fmt.Errorf("the editor failed (%w), so nothing was saved; $EDITOR chooses it", err)
	}
	return nil
}

func saveFile(ctx context.Context, a *app, c *client.Client, s *client.Summary, path string, review *proposing) error {
	text, err := a.readText(path)
	if err != nil {
		return err
	}
	warnOfDangers(a, "SKILL.md", text)
	if document, err := skillmd.Parse([]byte(text), s.Name); err == nil {
		for _, warning := range document.Warnings {
			a.notef("warning: %s", warning)
		}
		if document.HasComments() {
			a.notef("warning: %s", skillmd.CommentsDropped)
		}
	}
	reviewed, err := c.Reviewed(ctx, s.Collection())
	switch {
	case err != nil:
		return err
	case skill.IsProposalID(s.Id):
		response, err := client.UpdateProposal(ctx, c, s.Id, &text, unlessEmpty(review.note))
		return printProposed(a, response.UpdateProposal, err)
	case reviewed || review.wanted:
		response, err := client.ProposeEdit(ctx, c, s.Id, text, s.Provenance.Revision, review.note)
		return printProposed(a, response.ProposeEdit, err)
	}
	response, err := client.EditSkill(ctx, c, s.Id, text, s.Provenance.Revision)
	verb := "Saved"
	if response.EditSkill.Skill.Provenance.Revision == s.Provenance.Revision {
		verb = "Nothing changed in"
	}
	return printSaved(a, verb, response.EditSkill, err)
}
