package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// newSkillCommand returns a command whose one argument names a skill.
func newSkillCommand(a *app, name, short string) *cobra.Command {
	return &cobra.Command{
		Use: name + " SKILL", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeSkills,
	}
}

// find returns the skill that ref names.
// It looks first among archived skills or first among live ones, and then among the others.
func find(ctx context.Context, c *client.Client, ref string, archived bool) (*client.Summary, error) {
	response, err := client.FindSkill(ctx, c, c.Scope(), ref, archived)
	if client.HasCode(err, skill.Recalled) {
		return findRecalled(ctx, c, ref)
	}
	if client.HasCode(err, skill.NotFound) {
		if other, notFound := client.FindSkill(ctx, c, c.Scope(), ref, !archived); notFound == nil {
			return other.FindSkill, nil
		}
	}
	return response.FindSkill, err
}

// findRecalled is find for a skill that cannot be fetched. It has nothing of its content but the name.
func findRecalled(ctx context.Context, c *client.Client, ref string) (*client.Summary, error) {
	response, err := client.FindByHistory(ctx, c, c.Scope(), ref)
	if err == nil && response.SkillHistory.Skill == nil {
		return nil, skill.Errorf(skill.NotFound, "%s is deleted", skill.Quote(ref))
	}
	return response.SkillHistory.Skill, err
}

func printSaved(a *app, verb string, saved client.Saved, err error) error {
	if err != nil {
		return err
	}
	what := "its old name"
	if verb == "Archived" || verb == "Deleted" {
		what = strconv.Quote(saved.Skill.Name)
	}
	defer warnOfUsers(a, what, saved.Dependents, len(saved.Dependents))
	return a.print(saved, func() {
		a.printf("%s %q (revision %d); version %s", verb, saved.Skill.QualifiedName, saved.Skill.Provenance.Revision,
			saved.Version)
	})
}

// impactOptions are those of a command that asks first if others rely on the skill.
type impactOptions struct {
	yes bool
}

func newImpactOptions(command *cobra.Command) *impactOptions {
	opts := &impactOptions{}
	command.Flags().BoolVarP(&opts.yes, "yes", "y", false, "at a terminal, do not ask even if others rely on the skill")
	return opts
}

func newArchiveCommand(a *app) *cobra.Command {
	command := newSkillCommand(a, "archive", "Take a skill out of lists and matches")
	return a.authoring(command, newImpactOptions(command).archive)
}

func (opts *impactOptions) archive(ctx context.Context, a *app, c *client.Client, args []string) error {
	s, err := find(ctx, c, args[0], false)
	if err == nil {
		err = warnOfImpact(ctx, a, c, s.Id, opts.yes, "Archive it?")
	}
	if err != nil {
		return err
	}
	response, err := client.ArchiveSkill(ctx, c, s.Id)
	return printSaved(a, "Archived", response.ArchiveSkill, err)
}

func newUnarchiveCommand(a *app) *cobra.Command {
	return a.authoring(newSkillCommand(a, "unarchive", "Bring an archived skill back"), runUnarchive)
}

func runUnarchive(ctx context.Context, a *app, c *client.Client, args []string) error {
	s, err := find(ctx, c, args[0], true)
	if err != nil {
		return err
	}
	response, err := client.UnarchiveSkill(ctx, c, s.Id)
	return printSaved(a, "Unarchived", response.UnarchiveSkill, err)
}

type promoteOptions struct {
	collection string
	force      bool
	keepFiles  bool
}

func newPromoteCommand(a *app) *cobra.Command {
	opts := &promoteOptions{}
	command := newSkillCommand(a, "promote", "Share a private skill and its examples, in the commons or a collection")
	command.Flags().StringVar(&opts.collection, "collection", "", "the collection (default: the commons)")
	command.Flags().BoolVar(&opts.force, "force", false, "replace a shared skill of the same name that differs")
	command.Flags().BoolVar(&opts.keepFiles, "keep-files", false,
		"keep the shared skill's files that yours does not have")
	return a.authoring(command, opts.run)
}

func (opts *promoteOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	s, err := find(ctx, c, args[0], false)
	if err != nil {
		return err
	}
	response, err := client.PromoteSkill(ctx, c, s.Id, opts.force, &opts.collection, opts.keepFiles)
	return printSaved(a, "Promoted", response.PromoteSkill, err)
}

func newMoveCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "move SKILL COLLECTION", Short: "Put a skill in another collection, with its id and its history",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeSkills,
	}
	return a.authoring(command, newImpactOptions(command).move)
}

func (opts *impactOptions) move(ctx context.Context, a *app, c *client.Client, args []string) error {
	history, err := readHistory(ctx, c, args[0], 1)
	if err == nil {
		err = warnOfImpact(ctx, a, c, history.Id, opts.yes, "Move it?")
	}
	if err != nil {
		return err
	}
	response, err := client.MoveSkill(ctx, c, history.Id, args[1])
	return printSaved(a, "Moved to", response.MoveSkill, err)
}

type deleteOptions struct {
	yes bool
}

func newDeleteCommand(a *app) *cobra.Command {
	opts := &deleteOptions{}
	command := newSkillCommand(a, "delete", "Delete a skill, after a preview; its history stays")
	addYes(command, &opts.yes)
	return a.authoring(command, opts.run)
}

// collectionMeant returns the collection with a name, or the one that was added from it; empty if there is none.
func collectionMeant(ctx context.Context, c *client.Client, name string) string {
	url := name
	if s, ok := source.ParseShorthand(name); ok {
		url = s.URL
	}
	all, err := client.ListCollections(ctx, c)
	if err != nil {
		return ""
	}
	for _, one := range all.Collections {
		isFromThere := slices.ContainsFunc(one.Sources, func(s client.Source) bool {
			return skill.SameRepository(s.Url, url)
		})
		if one.Name != skill.CommonsName && (isFromThere || one.Name == name) {
			return one.Name
		}
	}
	return ""
}

func (opts *deleteOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	s, err := find(ctx, c, args[0], false)
	if client.HasCode(err, skill.NotFound) {
		if name := collectionMeant(ctx, c, args[0]); name != "" {
			const format = "%s is not a skill but a collection; `skillgraph collection delete %s --force` deletes it with its skills"
			return skill.Errorf(skill.NotFound, format, skill.Quote(args[0]), name)
		}
	}
	if err != nil {
		return err
	}
	if opts.yes {
		err = warnOfImpact(ctx, a, c, s.Id, true, "")
	} else {
		err = confirmDeletion(ctx, a, c, s)
	}
	if err != nil {
		return err
	}
	response, err := client.DeleteSkill(ctx, c, s.Id, s.Provenance.Revision) // only what was previewed
	if err == nil {
		defer a.notef("To bring it back: skillgraph restore %s %d", s.Id, s.Provenance.Revision)
	}
	return printSaved(a, "Deleted", response.DeleteSkill, err)
}

func confirmDeletion(ctx context.Context, a *app, c *client.Client, s *client.Summary) error {
	p := s.Provenance
	a.preview("This would delete %q (%s, revision %d, by %s):\n  %s\nIts history would stay, and `skillgraph restore %s %d` would bring it back.",
		s.QualifiedName, cmp.Or(s.Collection(), skill.PrivateName), p.Revision, p.Author,
		skill.Shorten(skill.OneLine(s.Description), 200), s.Id, p.Revision)
	if err := previewImpact(ctx, a, c, s.Id); err != nil {
		return err
	}
	return a.confirm("Delete it?", "nothing was deleted")
}
