package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type graphOptions struct {
	format formatFlag
	broken bool
	// users holds the value of --tool, --rule and --schema.
	users map[skill.Kind]func() *string
}

func newGraphCommand(a *app) *cobra.Command {
	opts := &graphOptions{format: "text", users: map[skill.Kind]func() *string{}}
	command := &cobra.Command{
		Use: "graph [SKILL]", Short: "Show what skills use, and what uses them", Args: cobra.MaximumNArgs(1),
		Long:              "Show the skills, tools, rules and schemas that SKILL uses, and the skills that use it. Without SKILL, show the whole library's links.",
		ValidArgsFunction: a.completeSkills,
	}
	command.Flags().Var(&opts.format, "format", "text, Graphviz's DOT, or Mermaid")
	command.Flags().BoolVar(&opts.broken, "broken", false,
		"show only the required skills, rules and schemas that do not exist")
	for _, kind := range []skill.Kind{skill.KindTool, skill.KindRule, skill.KindSchema} {
		name := command.Flags().String(nounOf(kind), "",
			"show the skills that use the "+nounOf(kind)+" with this `name`")
		opts.users[kind] = ifGiven(command, nounOf(kind), name)
	}
	a.addEverywhere(command)
	command.MarkFlagsMutuallyExclusive("broken", "tool", "rule", "schema")
	return a.scoped(command, opts.run)
}

func (opts *graphOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	for kind, name := range opts.users {
		switch {
		case name() == nil:
		case len(args) > 0:
			return usagef("give a skill or --%s, not both", nounOf(kind))
		default:
			return graphUsers(ctx, a, c, node{kind, *name()}, *opts)
		}
	}
	if len(args) > 0 {
		return graphSkill(ctx, a, c, args[0], *opts)
	}
	return graphLibrary(ctx, a, c, *opts)
}

func nounOf(kind skill.Kind) string { return strings.ToLower(string(kind)) }

func graphUsers(ctx context.Context, a *app, c *client.Client, used node, o graphOptions) error {
	users, err := c.Users(ctx, used.kind, used.name)
	if err != nil {
		return err
	}
	var edges []edge
	for _, s := range users.Nodes {
		edges = append(edges, edge{from: node{skill.KindSkill, s.QualifiedName}, to: used, required: true})
	}
	return a.print(users, func() { printGraph(a, o.format, edges, &used, "No skill uses it.") })
}

func graphSkill(ctx context.Context, a *app, c *client.Client, ref string, o graphOptions) error {
	found, err := find(ctx, c, ref, false)
	if err != nil {
		return err
	}
	response, err := client.GetNeighbours(ctx, c, c.Scope(), found.Id, false)
	if err != nil {
		return err
	}
	s := response.FindSkill
	centre := node{skill.KindSkill, s.QualifiedName}
	edges := edgesFrom(&s.Node)
	if o.broken {
		return a.print(s, func() { printGraph(a, o.format, brokenOnly(edges), &centre, nothingBroken) })
	}
	for _, referrer := range s.ReferencedBy {
		edges = append(edges, edge{
			from: node{skill.KindSkill, referrer.QualifiedName}, to: centre, required: requires(referrer, &s.Node),
		})
	}
	return a.print(s, func() { printGraph(a, o.format, edges, &centre, "It uses nothing, and no skill refers to it.") })
}

// requires reports whether a skill's reference to another is a required one.
// One to an archived skill is known by its name.
func requires(referrer client.Referrer, target *client.Node) bool {
	return slices.ContainsFunc(referrer.References, func(r client.Reference) bool {
		if r.Skill != nil {
			return r.Required && r.Skill.QualifiedName == target.QualifiedName
		}
		return r.Required && slices.Contains(skill.Reference{Kind: skill.KindSkill, Name: r.Name}.Keys(), target.Slug)
	})
}

const nothingBroken = "Every required reference leads somewhere."

func graphLibrary(ctx context.Context, a *app, c *client.Client, o graphOptions) error {
	scopes, err := a.eachScope(ctx, c)
	if err != nil {
		return err
	}
	linked, edges := []*client.Node{}, []edge{}
	for _, scoped := range scopes {
		for s, err := range scoped.Nodes(ctx) {
			if err != nil {
				return err
			}
			own := edgesFrom(s)
			if o.broken {
				own = brokenOnly(own)
			}
			if len(own) > 0 {
				linked = append(linked, s)
				edges = append(edges, own...)
			}
		}
	}
	if c.Scope().IsDefault() {
		defer pointElsewhere(ctx, a, c)
	}
	empty := "No skill uses another, or any tool, rule or schema."
	if o.broken {
		empty = nothingBroken
	}
	return a.print(linked, func() { printGraph(a, o.format, edges, nil, empty) })
}

func edgesFrom(s *client.Node) (edges []edge) {
	from := node{skill.KindSkill, s.QualifiedName}
	for _, r := range s.References {
		target := cmp.Or(r.Skill, &client.Named{QualifiedName: r.Name})
		edges = append(edges, edge{
			from: from, to: node{skill.KindSkill, target.QualifiedName}, required: r.Required, missing: r.Skill == nil,
		})
	}
	for _, tool := range s.Tools {
		edges = append(edges, edge{from: from, to: node{skill.KindTool, tool.GetName()}, required: true})
	}
	for _, id := range s.RuleMarkers {
		exists := slices.ContainsFunc(s.Rules, func(r client.NodeRulesRule) bool { return r.Id == id })
		edges = append(edges, edge{from: from, to: node{skill.KindRule, id}, required: true, missing: !exists})
	}
	for _, name := range s.AppliesTo {
		exists := slices.ContainsFunc(s.Schemas, func(s client.NodeSchemasEntitySchema) bool { return s.Name == name })
		edges = append(edges, edge{from: from, to: node{skill.KindSchema, name}, required: true, missing: !exists})
	}
	return edges
}

func brokenOnly(edges []edge) []edge {
	return slices.DeleteFunc(edges, func(e edge) bool { return !e.required || !e.missing })
}

// warnOfUsers says which skills still use something that is gone. total may be more than are named.
func warnOfUsers(a *app, what string, users []client.Named, total int) {
	if total > 0 {
		a.notef("warning: %s is still %s", what, usedBy(users, total))
	}
}

func usedBy(users []client.Named, total int) string {
	names := make([]string, len(users))
	for i, s := range users {
		names[i] = s.QualifiedName
	}
	return fmt.Sprintf("used by %s: %s", count(total, "skill"), skill.ListNames(names, total))
}
