package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

type editOptions struct {
	review *proposing
	file   string
	// base is nil unless it was given.
	base func() *int
}

func newEditCommand(a *app) *cobra.Command {
	opts := &editOptions{}
	command := newSkillCommand(a, "edit", "Edit a skill's SKILL.md in $EDITOR")
	command.Long = "Open a skill in $VISUAL or $EDITOR, and save it as a new revision. What others saved meanwhile is merged in.\n" +
		"If the save is refused, your text is kept in a file.\n" +
		"Where you may not write, it becomes a proposal. With a proposal's id, it updates that."
	opts.review = addPropose(command)
	command.Flags().StringVar(&opts.file, "file", "",
		"save this file instead of opening an editor; - is standard input")
	opts.base = ifGiven(command, "base",
		command.Flags().Int("base", 0, "the `revision` that the file began from (default: the newest)"))
	return a.authoring(command, opts.run)
}

func (opts *editOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	s, err := textToEdit(ctx, c, args[0])
	if err != nil {
		return err
	}
	if opts.file != "" {
		err := opts.save(ctx, a, c, &s.Summary, opts.file)
		if unmergedOf(err) == nil {
			return err
		}
		return opts.keepDraft(err, &s.Summary, "")
	}
	if err := checkNotManaged(ctx, c, &s.Summary); err != nil {
		return err
	}
	draft, err := writeDraft(s.Name, s.Markdown)
	if err != nil {
		return err
	}
	err = openEditor(a, draft)
	if err == nil {
		err = opts.save(ctx, a, c, &s.Summary, draft)
	}
	if text, _ := os.ReadFile(draft); err != nil && string(text) != s.Markdown {
		return opts.keepDraft(err, &s.Summary, draft)
	}
	return errors.Join(err, os.Remove(draft))
}

// checkNotManaged sends a person to git before they have written anything here.
func checkNotManaged(ctx context.Context, c *client.Client, s *client.Summary) error {
	if s.Collection() == "" {
		return nil
	}
	response, err := client.GetCollection(ctx, c, s.Collection())
	if client.HasCode(err, skill.NotFound) { // it was deleted
		return nil
	} else if err != nil {
		return err
	}
	if collection := response.Collection; collection.ManagedBy != nil && !collection.MayWrite {
		return skill.ErrManaged(collection.Name, *collection.ManagedBy, s.Provenance.Source.Sourced().Where())
	}
	return nil
}

// textToEdit returns a skill with its SKILL.md. That of a recalled one is in its history, for a reviewer to fix.
func textToEdit(ctx context.Context, c *client.Client, ref string) (*client.GetMarkdownFindSkill, error) {
	response, refusal := client.GetMarkdown(ctx, c, c.Scope(), ref)
	if !client.HasCode(refusal, skill.Recalled) {
		return response.FindSkill, refusal
	}
	s, err := findRecalled(ctx, c, ref)
	if err != nil {
		return nil, err
	}
	newest, err := client.GetNewestText(ctx, c, s.Id)
	if err != nil {
		return nil, err
	}
	if text := newest.SkillHistory.Revisions[0].Markdown; text != "" {
		return &client.GetMarkdownFindSkill{Summary: *s, Markdown: text}, nil
	}
	return nil, refusal
}

func unmergedOf(err error) *skill.Unmerged {
	if e, ok := errors.AsType[*client.Error](err); ok {
		return e.Unmerged
	}
	return nil
}

// keepDraft says where a refused text is, and how to save it. After a conflict that is the merged text, in a new file.
// draft is the file that the editor had; empty if the text came from the person's own.
func (opts *editOptions) keepDraft(refusal error, s *client.Summary, draft string) error {
	ref := s.Ref()
	base := opts.baseFor(s)
	advice := "Mend it"
	if u := unmergedOf(refusal); u != nil {
		merged, err := writeDraft(s.Name, u.Markdown)
		if err != nil {
			return errors.Join(refusal, err)
		}
		_ = os.Remove(draft) // the merged text has all that it had
		draft = merged
		base = &u.Base
		ref = cmp.Or(u.Proposal, ref)
		refusal = fmt.Errorf("%w%s", refusal, u.Describe())
		advice = "It has their other changes merged in, and your lines in those places. Bring over what you want of theirs"
	}
	again := []string{"skillgraph", "edit", ref, "--file", draft}
	if base != nil {
		again = append(again, "--base", strconv.Itoa(*base))
	}
	if opts.review.wanted {
		again = append(again, "--propose")
	}
	return fmt.Errorf("%w\nYour text is kept in %s\n%s, then run: %s", refusal, draft, advice,
		shellquote.Join(again...))
}

// baseFor is the skill's revision that the text began from. A proposal knows its own, and a file's is not known.
func (opts *editOptions) baseFor(s *client.Summary) *int {
	if opts.base() != nil || opts.file != "" || skill.IsProposalID(s.Id) {
		return opts.base()
	}
	return &s.Provenance.Revision
}

// writeDraft writes where the file will survive a reboot.
func writeDraft(name, markdown string) (string, error) {
	if err := os.MkdirAll(statePath("drafts"), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(statePath("drafts"), skill.FolderName(name)+"-*.md")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(markdown)
	return file.Name(), errors.Join(err, file.Close())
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

func (opts *editOptions) save(ctx context.Context, a *app, c *client.Client, s *client.Summary, path string) error {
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
	var version *int
	if skill.IsProposalID(s.Id) {
		version = &s.Provenance.Revision
	}
	response, err := client.ChangeSkill(ctx, c, s.Id, text, opts.baseFor(s), version, opts.review.when(),
		opts.review.note)
	if err != nil {
		return err
	}
	changed := response.ChangeSkill
	if changed.Merged {
		a.notef("What others saved meanwhile is merged in.")
	}
	if changed.Proposal != nil {
		return printProposed(a, *changed.Proposal, nil)
	}
	verb := "Saved"
	if changed.Skill.Provenance.Revision == s.Provenance.Revision {
		verb = "Nothing changed in"
	}
	return printSaved(a, verb,
		client.Saved{Skill: *changed.Skill, Version: changed.Version, Dependents: changed.Dependents}, nil)
}
