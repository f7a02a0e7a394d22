package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func newCollectionCommand(a *app) *cobra.Command {
	return group("collection", "Manage collections: named sets of skills that a team keeps",
		newCreateCollectionCommand(a),
		newListCollectionsCommand(a),
		newShowCollectionCommand(a),
		newSetCollectionCommand(a),
		newDeleteCollectionCommand(a),
		newAddMemberCommand(a),
		newRemoveMemberCommand(a),
	)
}

// addSettings adds the flags of a collection's settings, and returns a function that reads those that were given.
func addSettings(command *cobra.Command) func() client.CollectionInput {
	description := ifGiven(command, "description", command.Flags().String("description", "", "what it is for"))
	membersOnly := ifGiven(command, "members-only",
		command.Flags().Bool("members-only", false,
			"hide it from all but its members and admins; =false shows it again"))
	review := ifGiven(command, "review",
		command.Flags().Bool("review", false,
			"change its skills only when another maintainer approves a proposal; =false ends that"))
	required := ifGiven(command, "required",
		command.Flags().Bool("required", false,
			"put it first in every project of everyone who sees it (admins); =false ends that"))
	managedBy := ifGiven(command, "managed-by",
		command.Flags().String("managed-by", "",
			"keep its skills in git, and let only this `user`, a CI job, write it; an empty name ends that"))
	executables := ifGiven(command, "allow-executables",
		command.Flags().Bool("allow-executables", false,
			"deliver its plugin's hooks, servers and programs (admins); =false ends that"))
	return func() client.CollectionInput {
		input := client.CollectionInput{
			Description: description(), Review: review(), Required: required(), ManagedBy: managedBy(),
			AllowExecutables: executables(),
		}
		if hidden := membersOnly(); hidden != nil {
			input.Visibility = new(string(skill.Everyone))
			if *hidden {
				input.Visibility = new(string(skill.Members))
			}
		}
		return input
	}
}

func printCollection(a *app, c client.Collection, err error, format string, args ...any) error {
	if err != nil {
		return err
	}
	return a.print(c, func() { a.printf(format, args...) })
}

func audienceOf(c client.Collection) string {
	text := strings.ToLower(c.Visibility)
	if c.Review {
		text += ", with review"
	}
	if c.Required {
		text += ", required"
	}
	if c.ManagedBy != nil {
		text += ", managed by " + *c.ManagedBy
	}
	if c.AllowExecutables {
		text += ", with executables"
	}
	return text
}

func warnOfLoneReviewer(a *app, c client.Collection) {
	if maintainers := slices.DeleteFunc(slices.Clone(c.Members),
		func(m client.Member) bool { return !m.Maintainer }); c.Review && c.ManagedBy == nil && len(maintainers) == 1 {
		a.notef("Nobody approves their own proposal, so %s's must be approved by someone else who is an admin. To add a maintainer: skillgraph collection add %s USER --maintainer",
			maintainers[0].User, c.Name)
	}
}

type createCollectionOptions struct {
	settings func() client.CollectionInput
}

func newCreateCollectionCommand(a *app) *cobra.Command {
	opts := &createCollectionOptions{}
	command := &cobra.Command{
		Use: "create NAME", Short: "Make a collection, with you as its maintainer", Args: cobra.ExactArgs(1),
	}
	opts.settings = addSettings(command)
	return a.remote(command, opts.run)
}

func (opts *createCollectionOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	response, err := client.CreateCollection(ctx, c, args[0], opts.settings())
	made := response.CreateCollection
	defer warnOfLoneReviewer(a, made)
	return printCollection(a, made, err,
		"Created the collection %[1]s. Fill it with `skillgraph import PATH --collection %[1]s`.", made.Name)
}

type setCollectionOptions struct {
	settings func() client.CollectionInput
}

func newSetCollectionCommand(a *app) *cobra.Command {
	opts := &setCollectionOptions{}
	command := &cobra.Command{Use: "set NAME", Short: "Change a collection's settings", Args: cobra.ExactArgs(1)}
	opts.settings = addSettings(command)
	return a.remote(command, opts.run)
}

func (opts *setCollectionOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	if opts.settings() == (client.CollectionInput{}) {
		return usagef("say what to change")
	}
	response, err := client.UpdateCollection(ctx, c, args[0], opts.settings())
	saved := response.UpdateCollection
	defer warnOfLoneReviewer(a, saved)
	return printCollection(a, saved, err, "Saved %s, which is for %s.", saved.Name, audienceOf(saved))
}

type deleteCollectionOptions struct {
	force bool
	yes   bool
}

func newDeleteCollectionCommand(a *app) *cobra.Command {
	opts := &deleteCollectionOptions{}
	command := &cobra.Command{
		Use: "delete NAME", Short: "Delete a collection that has no live skills", Args: cobra.ExactArgs(1),
	}
	command.Flags().BoolVar(&opts.force, "force", false, "delete its skills too, after asking; their history stays")
	addYes(command, &opts.yes)
	return a.remote(command, opts.run)
}

func (opts *deleteCollectionOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	found, err := client.GetCollection(ctx, c, args[0])
	if err != nil {
		return err
	}
	users, err := c.OutsideUsers(ctx, found.Collection.Name)
	if err == nil && opts.force && !opts.yes && found.Collection.Skills.TotalCount > 0 {
		err = confirmCollectionDeletion(a, found.Collection, users)
	}
	if err != nil {
		return err
	}
	response, err := client.DeleteCollection(ctx, c, args[0], opts.force)
	if err == nil {
		defer warnOfUsers(a, found.Collection.Name, users, len(users))
		err = stopUsing(ctx, a, found.Collection.Name)
	}
	return printCollection(a, response.DeleteCollection, err, "Deleted the collection %s.",
		response.DeleteCollection.Name)
}

// stopUsing takes a deleted collection out of what `add` chose, which would otherwise give no skills at all.
func stopUsing(ctx context.Context, a *app, collection string) error {
	if a.globalDir() == configDir() {
		return nil
	}
	_, err := project.Edit(ctx, a.globalDir(), func(p *project.Project) error {
		_, err := p.Manifest.Remove(skill.InCollections, func(name string) bool {
			return skill.SameName(name, collection)
		})
		p.Lock.Drop(func(pin *project.Pin) bool { return skill.ParseRef(pin.Name).Collection == collection })
		return err
	})
	return err
}

func confirmCollectionDeletion(a *app, c *client.Collection, users []client.Named) error {
	a.preview("This would delete %s with its %s. Projects that use it would get no skills until they stop.", c.Name,
		count(c.Skills.TotalCount, "skill"))
	if len(users) > 0 {
		a.preview("It is %s", usedBy(users, len(users)))
	}
	return a.confirm("Delete it?", "nothing was deleted")
}

type addMemberOptions struct {
	maintainer bool
}

func newAddMemberCommand(a *app) *cobra.Command {
	opts := &addMemberOptions{}
	command := &cobra.Command{
		Use: "add NAME USER", Short: "Make a user a member, or a maintainer", Args: cobra.ExactArgs(2),
	}
	command.Flags().BoolVar(&opts.maintainer, "maintainer", false, "let them write it, with a token of the editor role")
	return a.remote(command, opts.run)
}

func (opts *addMemberOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	response, err := client.AddMember(ctx, c, args[0], args[1], opts.maintainer)
	role := "a member"
	if opts.maintainer {
		role = "a maintainer"
	}
	return printCollection(a, response.AddMember, err, "%s is %s of %s.", args[1], role, response.AddMember.Name)
}

func newRemoveMemberCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "remove NAME USER", Short: "End a user's membership", Args: cobra.ExactArgs(2)}
	return a.remote(command, runRemoveMember)
}

func runRemoveMember(ctx context.Context, a *app, c *client.Client, args []string) error {
	before, err := client.ListMembers(ctx, c, args[0])
	if err != nil {
		return err
	}
	response, err := client.RemoveMember(ctx, c, args[0], args[1])
	for _, m := range before.Collection.Members {
		if err == nil && m.User == args[1] && m.FromGroup {
			a.notef("%s will be back at their next sign-in, unless you also take them out of the group.", m.User)
		}
	}
	return printCollection(a, response.RemoveMember, err, "%s is no longer a member of %s.", args[1],
		response.RemoveMember.Name)
}

func newListCollectionsCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the collections that you can see", Args: cobra.NoArgs}
	return a.remote(command, runListCollections)
}

func runListCollections(ctx context.Context, a *app, c *client.Client, _ []string) error {
	response, err := client.ListCollections(ctx, c)
	if err != nil {
		return err
	}
	return a.print(response.Collections, func() {
		printTable(a, "NAME\tSKILLS\tFOR\tMAINTAINERS\tDESCRIPTION", response.Collections,
			func(c client.Collection) []any {
				return []any{
					c.Name, c.Skills.TotalCount, audienceOf(c), membersOf(c, true), skill.Shorten(c.Description, 80),
				}
			})
	})
}

func membersOf(c client.Collection, maintainers bool) string {
	var users []string
	for _, m := range c.Members {
		if m.Maintainer == maintainers {
			users = append(users, m.User)
		}
	}
	return cmp.Or(strings.Join(users, ", "), "-")
}

func newShowCollectionCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "show NAME", Short: "Show a collection's people, sources and skills", Args: cobra.ExactArgs(1),
	}
	return a.remote(command, runShowCollection)
}

func runShowCollection(ctx context.Context, a *app, c *client.Client, args []string) error {
	whole, err := readCollection(ctx, c, args[0])
	if err != nil {
		return err
	} else if a.json {
		return a.print(whole, nil)
	}
	shown := whole.Collection
	list, err := c.In(skill.Alone(shown.Name)).ListAll(ctx, 0, false, true)
	if err != nil {
		return err
	}
	a.printf("%s: %s, for %s. %s", shown.Name, count(list.TotalCount, "skill"), audienceOf(shown), shown.Description)
	a.printf("Maintainers: %s\nMembers: %s", membersOf(shown, true), membersOf(shown, false))
	whole.printParts(a)
	for _, s := range shown.Sources {
		a.printf("Source: %s, folder %s", strings.TrimSuffix(s.Url+"#"+s.Sourced().Ref, "#"), s.Path)
	}
	if err := printExclusions(ctx, a, c, shown.Name); err != nil {
		return err
	}
	printTable(a, "\nSKILL\tREVISION\tPATH\tCOMMIT", list.Nodes, func(s client.Summary) []any {
		from := cmp.Or(s.Provenance.Source.Sourced(), &skill.Sourced{})
		return []any{
			s.Name, s.Provenance.Revision, cmp.Or(from.Path, "-"), cmp.Or(fmt.Sprintf("%.12s", from.Commit), "-"),
		}
	})
	return nil
}

func printExclusions(ctx context.Context, a *app, c *client.Client, collection string) error {
	response, err := client.ListCheckpoints(ctx, c, &collection)
	var lines []string
	for _, last := range response.Checkpoints {
		if len(last.Exclude) > 0 {
			lines = append(lines, "Excluded from "+last.URL+": "+strings.Join(last.Exclude, ", "))
		}
	}
	for _, line := range skill.Distinct(lines) {
		a.printf("%s", line)
	}
	return err
}
