package cli

import (
	"cmp"
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// skillCommand returns a command whose one argument names a skill.
func (a *app) skillCommand(name, short string) *cobra.Command {
	return &cobra.Command{Use: name + " SKILL", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: a.completeSkills}
}

// find returns the skill that ref names. It looks first among archived skills or first among live ones, and then among the others.
func find(ctx context.Context, c *client.Client, ref string, archived bool) (*client.Summary, error) {
	response, err := client.FindSkill(ctx, c, c.Scope(), ref, archived)
	if client.HasCode(err, skill.NotFound) {
		if other, notFound := client.FindSkill(ctx, c, c.Scope(), ref, !archived); notFound == nil {
			return other.FindSkill, nil
		}
	}
	return response.FindSkill, err
}

func (a *app) printSaved(verb string, saved client.Saved, err error) error {
	if err != nil {
		return err
	}
	what := "its old name"
	if verb == "Archived" || verb == "Deleted" {
		what = strconv.Quote(saved.Skill.Name)
	}
	defer a.warnOfUsers(what, saved.Dependents, len(saved.Dependents))
	return a.print(saved, func() {
		a.printf("%s %q (revision %d); version %s", verb, saved.Skill.QualifiedName, saved.Skill.Provenance.Revision, saved.Version)
	})
}

func (a *app) archive() *cobra.Command {
	return a.authoring(a.skillCommand("archive", "Take a skill out of lists and matches"), func(ctx context.Context, c *client.Client, args []string) error {
		s, err := find(ctx, c, args[0], false)
		if err != nil {
			return err
		}
		response, err := client.ArchiveSkill(ctx, c, s.Id)
		return a.printSaved("Archived", response.ArchiveSkill, err)
	})
}

func (a *app) unarchive() *cobra.Command {
	return a.authoring(a.skillCommand("unarchive", "Bring an archived skill back"), func(ctx context.Context, c *client.Client, args []string) error {
		s, err := find(ctx, c, args[0], true)
		if err != nil {
			return err
		}
		response, err := client.UnarchiveSkill(ctx, c, s.Id)
		return a.printSaved("Unarchived", response.UnarchiveSkill, err)
	})
}

func (a *app) promote() *cobra.Command {
	command := a.skillCommand("promote", "Share a private skill and its examples, in the commons or a collection")
	collection := command.Flags().String("collection", "", "the collection (default: the commons)")
	force := command.Flags().Bool("force", false, "replace a shared skill of the same name that differs")
	keepFiles := command.Flags().Bool("keep-files", false, "keep those of its files that yours lacks")
	return a.authoring(command, func(ctx context.Context, c *client.Client, args []string) error {
		s, err := find(ctx, c, args[0], false)
		if err != nil {
			return err
		}
		response, err := client.PromoteSkill(ctx, c, s.Id, *force, collection, *keepFiles)
		return a.printSaved("Promoted", response.PromoteSkill, err)
	})
}

func (a *app) move() *cobra.Command {
	command := &cobra.Command{
		Use: "move SKILL COLLECTION", Short: "Put a skill in another collection, with its id and its history", Args: cobra.ExactArgs(2),
		Example: "  skillgraph move deploy payments\n  skillgraph move payments:deploy commons", ValidArgsFunction: a.completeSkills,
	}
	return a.authoring(command, func(ctx context.Context, c *client.Client, args []string) error {
		history, err := readHistory(ctx, c, args[0], 1)
		if err != nil {
			return err
		}
		response, err := client.MoveSkill(ctx, c, history.Id, args[1])
		return a.printSaved("Moved to", response.MoveSkill, err)
	})
}

func (a *app) delete() *cobra.Command {
	command := a.skillCommand("delete", "Delete a skill, after a preview; its history stays")
	yes := addYes(command)
	return a.authoring(command, func(ctx context.Context, c *client.Client, args []string) error {
		s, err := find(ctx, c, args[0], false)
		if err == nil && !*yes {
			err = a.confirmDeletion(ctx, c, s)
		}
		if err != nil {
			return err
		}
		response, err := client.DeleteSkill(ctx, c, s.Id, s.Provenance.Revision) // only what was previewed
		if err == nil {
			defer a.notef("To bring it back: skillgraph restore %s %d", s.Id, s.Provenance.Revision)
		}
		return a.printSaved("Deleted", response.DeleteSkill, err)
	})
}

func (a *app) confirmDeletion(ctx context.Context, c *client.Client, s *client.Summary) error {
	neighbours, err := client.GetNeighbours(ctx, c, c.Scope(), s.Id, false)
	if err != nil {
		return err
	}
	p := s.Provenance
	a.preview("This would delete %q (%s, revision %d, by %s):\n  %s\nIts history would stay, and `skillgraph restore %s %d` would bring it back.",
		s.QualifiedName, cmp.Or(s.Collection(), skill.PrivateName), p.Revision, p.Author, skill.Shorten(skill.OneLine(s.Description), 200), s.Id, p.Revision)
	var users []client.Named
	for _, referrer := range neighbours.FindSkill.ReferencedBy {
		users = append(users, client.Named{QualifiedName: referrer.QualifiedName})
	}
	if len(users) > 0 {
		a.preview("It is %s", usedBy(users, len(users)))
	}
	return a.confirm("Delete it?", "nothing was deleted")
}
