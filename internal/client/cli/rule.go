package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func newRuleCommand(a *app) *cobra.Command {
	return group("rule", "Manage rules: steps that differ between an agent's tools and a shell",
		newRuleListCommand(a),
		newRuleGetCommand(a),
		newRulePutCommand(a),
		newRuleDeleteCommand(a),
	)
}

func newRuleListCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the rules", Args: cobra.NoArgs}
	return a.remote(command, runRuleList)
}

func runRuleList(ctx context.Context, a *app, c *client.Client, _ []string) error {
	response, err := client.ListRules(ctx, c)
	if err != nil {
		return err
	}
	return a.print(response.Rules, func() {
		printTable(a, "RULE\tCLI TEXT", response.Rules, func(r client.Rule) []any {
			return []any{r.Id, skill.Shorten(r.Cli, 100)}
		})
	})
}

func newRuleGetCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "get ID", Short: "Print both texts of a rule", Args: cobra.ExactArgs(1)}
	return a.remote(command, runRuleGet)
}

func runRuleGet(ctx context.Context, a *app, c *client.Client, args []string) error {
	response, err := client.GetRule(ctx, c, args[0])
	if err != nil {
		return err
	}
	return a.print(response.Rule, func() {
		a.printf("For an agent:\n%s", response.Rule.Agent)
		a.printf("\nFor the CLI:\n%s", response.Rule.Cli)
	})
}

func newRuleDeleteCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "delete ID", Short: "Delete a rule", Args: cobra.ExactArgs(1)}
	return a.remote(command, runRuleDelete)
}

func runRuleDelete(ctx context.Context, a *app, c *client.Client, args []string) error {
	users, err := c.Users(ctx, skill.KindRule, args[0])
	if err != nil {
		return err
	}
	response, err := client.DeleteRule(ctx, c, args[0])
	if err != nil {
		return err
	}
	defer warnOfUsers(a, "the rule", users.Nodes, users.TotalCount)
	return a.print(response.DeleteRule, func() {
		a.printf("Deleted the rule %s. Skills that use it now deliver their marker as it is.", args[0])
		noteRuleProposals(ctx, a, c, args[0])
	})
}

type rulePutOptions struct {
	flags *pflag.FlagSet
}

func newRulePutCommand(a *app) *cobra.Command {
	opts := &rulePutOptions{}
	command := &cobra.Command{
		Use: "put ID", Short: "Create a rule, or change its texts", Args: cobra.ExactArgs(1),
		Long: "Create a rule, or change its texts. A fetch puts one of them in place of a line <!-- rule: ID --> in a skill.",
	}
	opts.flags = command.Flags()
	command.Flags().String("agent", "", "the text for a reader that calls tools")
	command.Flags().String("cli", "", "the text for a reader that has only a shell")
	command.MarkFlagsOneRequired("agent", "cli")
	return a.remote(command, opts.run)
}

func (opts *rulePutOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	current, err := client.GetRule(ctx, c, args[0])
	if err != nil && !client.HasCode(err, skill.NotFound) {
		return err
	}
	rule := cmp.Or(current.Rule, &client.Rule{})
	response, err := client.PutRule(ctx, c, client.RuleInput{
		Id: args[0], Agent: *cmp.Or(given(opts.flags, "agent"), &rule.Agent),
		Cli: *cmp.Or(given(opts.flags, "cli"), &rule.Cli),
	})
	if err != nil {
		return err
	}
	warnOfDangers(a, "--agent", response.PutRule.Agent)
	warnOfDangers(a, "--cli", response.PutRule.Cli)
	if saved := response.PutRule; saved.Agent == "" || saved.Cli == "" {
		a.notef("warning: one audience has no text, and will get no step there; set both --agent and --cli")
	}
	return a.print(response.PutRule, func() {
		a.printf("Saved the rule %s.", args[0])
		if users, err := c.Users(ctx, skill.KindRule, args[0]); err == nil && users.TotalCount > 0 {
			a.notef("It is %s", usedBy(users.Nodes, users.TotalCount))
			noteRuleProposals(ctx, a, c, args[0])
		}
	})
}

// noteRuleProposals names the reviewed skills that keep a rule's approved text for now.
func noteRuleProposals(ctx context.Context, a *app, c *client.Client, id string) {
	pending, _ := c.Proposals(ctx, client.ProposalFilter{States: client.PendingStates}) // the command has done its work
	for _, p := range pending {
		if p.Rule != nil && *p.Rule == id {
			a.notef("%s:%s keeps its approved text until %s is approved.", p.Collection, skill.OneLine(p.Name), p.Id)
		}
	}
}
