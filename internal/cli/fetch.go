package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// audienceFlag is the value of --audience.
type audienceFlag skill.Audience

func addAudience(command *cobra.Command, f *audienceFlag) {
	*f = audienceFlag(skill.CLI)
	command.Flags().Var(f, "audience", "who will read the instructions: cli has only a shell, agent calls tools")
}

func (f *audienceFlag) String() string { return strings.ToLower(string(*f)) }
func (f *audienceFlag) Type() string   { return "cli|agent" }

func (f *audienceFlag) Set(text string) error {
	if *f = audienceFlag(strings.ToUpper(text)); skill.Audience(*f) != skill.CLI && skill.Audience(*f) != skill.Agent {
		return errors.New("it must be cli or agent")
	}
	return nil
}

func (a *app) printSkill(s *client.Skill, audience audienceFlag) {
	a.printf("%s", s.Delivery(skill.Audience(audience)).Envelope())
}

type listOptions struct {
	limit         int
	archived, all bool
}

func (a *app) list() *cobra.Command {
	var o listOptions
	command := &cobra.Command{Use: "list", Short: "List the skills, with the list's version", Args: cobra.NoArgs}
	command.Flags().IntVar(&o.limit, "limit", 0, "show at most this many (default: all)")
	command.Flags().BoolVar(&o.archived, "archived", false, "list archived skills instead")
	command.Flags().BoolVar(&o.all, "all", false, "include the skills that only people can invoke")
	return a.remote(command, func(ctx context.Context, c *client.Client, _ []string) error { return a.runList(ctx, c, o) })
}

func (a *app) runList(ctx context.Context, c *client.Client, o listOptions) error {
	if o.limit < 0 {
		return usagef("--limit cannot be negative")
	}
	list, err := c.ListAll(ctx, o.limit, o.archived, o.all || o.archived)
	if err != nil {
		return err
	}
	return a.print(list, func() {
		const descriptionLength, nameWidth = 160, 32
		width := 0
		for _, s := range list.Nodes {
			width = max(width, min(len([]rune(s.Name)), nameWidth))
		}
		for _, s := range list.Nodes {
			a.printf("%-*s  %s%s", width, skill.OneLine(s.Name), marks(&s), skill.Shorten(skill.OneLine(s.Description), descriptionLength))
		}
		total := count(list.TotalCount, "skill")
		if list.PageInfo.HasNextPage {
			total = fmt.Sprintf("%d of %s", len(list.Nodes), total)
		}
		a.printf("%s, version %s", total, list.Version)
	})
}

func marks(s *client.Summary) (text string) {
	if s.Provenance.Layer == string(skill.Private) {
		text += "[private] "
	}
	if s.UserOnly {
		text += "[user only] "
	}
	return text
}

func (a *app) get() *cobra.Command {
	var audience audienceFlag
	var archived bool
	command := &cobra.Command{
		Use: "get NAME|ID|SLUG", Short: "Print a skill, with the command of each tool that it names", Args: cobra.MinimumNArgs(1),
		Example: "  skillgraph get \"Writing a Spec\"\n  skillgraph get release-notes --json", ValidArgsFunction: a.completeSkills,
	}
	addAudience(command, &audience)
	command.Flags().BoolVar(&archived, "archived", false, "look among archived skills")
	revision := addRevision(command, "print this revision, even of an archived or deleted skill (default: the newest)")
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		if number := revision(); number != nil {
			response, err := client.GetRevision(ctx, c, strings.Join(args, " "), archived, *number, string(audience))
			if err != nil {
				return err
			}
			delivery := response.FindSkill.Delivery(skill.Audience(audience))
			delivery.PinnedID = response.FindSkill.Id
			return a.print(response.FindSkill, func() { a.printf("%s", delivery.Envelope()) })
		}
		response, err := client.GetSkill(ctx, c, strings.Join(args, " "), archived, string(audience))
		if err != nil {
			return err
		}
		return a.print(response.FindSkill, func() { a.printSkill(response.FindSkill, audience) })
	})
}

func (a *app) file() *cobra.Command {
	var output string
	command := &cobra.Command{
		Use: "file SKILL PATH", Short: "Print a file that is bundled with a skill", Args: cobra.ExactArgs(2),
		Example: "  skillgraph file pdf references/forms.md\n  skillgraph file pdf scripts/fill.py -o fill.py", ValidArgsFunction: a.completeSkills,
	}
	command.Flags().StringVarP(&output, "output", "o", "", "write to this new file instead, with its run bit")
	revision := addRevision(command, "print the file as it was at this revision (default: the newest)")
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		response, err := client.GetFile(ctx, c, args[0], strings.TrimPrefix(args[1], "./"), revision())
		if err != nil {
			return err
		}
		switch file := response.SkillFile; {
		case output != "":
			if err := writeNewFile(output, file.Data, file.File.Executable); err != nil {
				return err
			}
			return a.print(file.File, func() {})
		case a.json:
			return a.writeJSON(file)
		case !isTerminal(a.Out):
			_, err = a.Out.Write(file.Data)
		case skill.IsText(string(file.Data)):
			a.printf("%s", file.Data)
		default:
			err = fmt.Errorf("%s is not text; write it to a file with --output", file.File.Path)
		}
		return err
	})
}

func writeNewFile(path string, data []byte, executable bool) error {
	mode := fs.FileMode(0o666)
	if executable {
		mode = 0o777
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func (a *app) watch() *cobra.Command {
	var references bool
	command := &cobra.Command{Use: "watch", Short: "Print the list's version now, and at each change", Args: cobra.NoArgs}
	command.Flags().BoolVar(&references, "references", false, "also follow the tool commands and schemas that skills deliver")
	return a.remote(command, func(ctx context.Context, c *client.Client, _ []string) error {
		return a.follow(ctx, c, references, func(change client.ListChange) error {
			return a.print(change, func() {
				a.printf("version %s%s%s%s", change.Version, named("added", change.Added), named("changed", change.Changed), named("removed", change.Removed))
			})
		})
	})
}

// follow calls onChange until the user interrupts it, which is how a watch is meant to end.
func (a *app) follow(ctx context.Context, c *client.Client, references bool, onChange func(client.ListChange) error) error {
	err := c.Watch(ctx, client.Watcher{
		IncludeReferences: references, OnChange: onChange,
		OnLost: func(err error) { a.notef("skillgraph: %s. Trying again until it answers.", err) },
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // interrupted
	}
	return err
}

func named(label string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; " + label + ": " + skill.ListNames(names, len(names))
}
