package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

type teachOptions struct {
	generate, force, yes bool
	agent                string
	p                    *proposing
}

func newTeachCommand(a *app) *cobra.Command {
	opts := &teachOptions{}
	command := &cobra.Command{
		Use: "teach SKILL [TASK...] | --generate [SKILL...]", Short: "Give skills example tasks that should find them",
		ValidArgsFunction: a.completeSkills,
		Long: "Give a skill example tasks, each in quotes, as people type them. Matching and `eval` use them.\n" +
			"Without a task, list its examples. A TASK of - reads one from each line of standard input.\n\n" +
			"With --generate, your own Claude Code or Codex writes them: for the named skills, a collection,\n" +
			"or all that are in use here. It asks first, and skips skills that have not changed. People's own stay.",
	}
	flags := command.Flags()
	flags.BoolVar(&opts.generate, "generate", false, "have your coding agent write examples, in place of its last ones")
	flags.StringVar(&opts.agent, "agent", "",
		"the one that writes them: claude-code or codex (default: one on the PATH)")
	flags.BoolVar(&opts.force, "force", false, "generate them even for skills that have not changed")
	flags.StringVar(&a.collection, "collection", "", "only the skills of this collection")
	addYes(command, &opts.yes)
	opts.p = addPropose(command)
	command.Args = func(command *cobra.Command, args []string) error {
		switch {
		case opts.generate:
			return nil
		case opts.agent != "" || opts.force:
			return usagef("--agent and --force are for --generate")
		}
		return cobra.MinimumNArgs(1)(command, args)
	}
	return a.authoring(command, opts.run)
}

func (opts *teachOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	if opts.generate {
		return opts.runGenerate(ctx, a, c, args)
	}
	s, tasks, err := readLesson(ctx, a, c, args)
	if err != nil {
		return err
	} else if len(args) > 1 {
		warnOfDangers(a, "task", strings.Join(tasks, "\n"))
		return giveLesson(ctx, a, c, s, skill.Lesson{Add: tasks}, opts.p)
	}
	if len(s.Examples) == 0 {
		a.notef("%s has no examples.", s.QualifiedName)
	}
	return a.print(s.Examples, func() {
		taught := skill.Teaching{Examples: s.Examples, Generated: skill.Generation{Examples: s.GeneratedExamples}}
		for _, task := range taught.OwnExamples() {
			a.printf("%s", task)
		}
		if len(s.GeneratedExamples) > 0 {
			a.printf("%s\n%s", skillmd.GeneratedHeading, strings.Join(s.GeneratedExamples, "\n"))
		}
	})
}

type unteachOptions struct {
	all, generated bool
	p              *proposing
}

func newUnteachCommand(a *app) *cobra.Command {
	opts := &unteachOptions{}
	command := &cobra.Command{
		Use: "unteach SKILL [TASK...]", Short: "Remove example tasks from a skill, or dismiss suggested ones",
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: a.completeSkills,
	}
	command.Flags().BoolVar(&opts.all, "all", false, "remove every example")
	command.Flags().BoolVar(&opts.generated, "generated", false, "take those that a model wrote")
	command.MarkFlagsMutuallyExclusive("all", "generated")
	opts.p = addPropose(command)
	return a.authoring(command, opts.run)
}

func (opts *unteachOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	if (opts.all || opts.generated) == (len(args) > 1) {
		return usagef("give the tasks to remove, or --all, or --generated")
	}
	s, tasks, err := readLesson(ctx, a, c, args)
	switch {
	case err != nil:
		return err
	case opts.all && len(s.Examples) == 0:
		return skill.Errorf(skill.NotFound, "%q has no examples", s.QualifiedName)
	case opts.all:
		tasks = s.Examples
	case opts.generated && len(s.GeneratedExamples) == 0:
		return skill.Errorf(skill.NotFound, "%q has no generated examples", s.QualifiedName)
	case opts.generated:
		tasks = s.GeneratedExamples
	}
	return giveLesson(ctx, a, c, s, skill.Lesson{Remove: tasks}, opts.p)
}

// readLesson returns the skill that the first argument names, and the tasks of the others.
func readLesson(ctx context.Context, a *app, c *client.Client, args []string) (*client.Taught, []string, error) {
	tasks := args[1:]
	if slices.Equal(tasks, []string{"-"}) {
		text, err := a.readText("-")
		if err != nil {
			return nil, nil, err
		}
		read, err := skillmd.ParseExamples([]byte(text))
		if err != nil {
			return nil, nil, err
		}
		tasks = read.Examples
	} else if len(tasks) > 1 && !slices.ContainsFunc(tasks, isPhrase) {
		return nil, nil, usagef("put each task in quotes: these would be %d examples of one word each", len(tasks))
	}
	response, err := client.GetExamples(ctx, c, c.Scope(), args[0])
	return response.FindSkill, tasks, err
}

// isPhrase reports whether a task has several words, or is in a script that does not mark them.
func isPhrase(task string) bool {
	return slices.ContainsFunc([]rune(task), func(r rune) bool { return r == ' ' || r >= 0xe00 })
}

func giveLesson(
	ctx context.Context, a *app, c *client.Client, s *client.Taught, lesson skill.Lesson, p *proposing,
) error {
	response, err := client.TeachSkill(ctx, c, s.Id, lesson.Add, lesson.Remove, p.when(), p.note)
	if err != nil {
		return err
	}
	taught := response.TeachSkill
	if s.UserOnly && len(lesson.Add) > 0 {
		a.notef("%s is user-only, so it is never matched, whatever its examples.", s.QualifiedName)
	}
	return a.print(&taught, func() {
		if taught.Proposal != nil {
			sayProposed(a, *taught.Proposal)
		} else {
			a.printf("%s has %s.", taught.Skill.QualifiedName, count(len(taught.Skill.Examples), "example"))
		}
	})
}
