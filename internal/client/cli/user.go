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

func newUserCommand(a *app) *cobra.Command {
	return withDatabase(group("user", "Manage people, through the server or with --db directly",
		newListUsersCommand(a), newShowUserCommand(a), newDisableUserCommand(a), newEnableUserCommand(a),
		newSetUserCommand(a)))
}

func wireUser(u *skill.User) client.Account {
	account := client.Account{
		Name: u.Name, Disabled: u.Disabled, Role: unlessEmpty(string(u.Role())), Tokens: wireTokens(u.Tokens),
	}
	account.FixedRole = unlessEmpty(string(u.FixedRole))
	if u.Identity.Subject != "" {
		account.Identity = new(client.Identity(u.Identity))
	}
	return account
}

// readingUsers makes a command of what is done with the list of users.
func readingUsers(
	a *app, command *cobra.Command, run func(users []client.Account, args []string) error,
) *cobra.Command {
	return a.either(command, func(ctx context.Context, _ *app, db Database, args []string) error {
		stored, err := db.Users(ctx)
		if err != nil {
			return err
		}
		users := []client.Account{}
		for _, u := range stored {
			users = append(users, wireUser(&u))
		}
		return run(users, args)
	}, func(ctx context.Context, _ *app, c *client.Client, args []string) error {
		response, err := client.ListAccounts(ctx, c)
		if err != nil {
			return err
		}
		return run(response.Users, args)
	})
}

func accessOf(u client.Account) string {
	if u.Disabled {
		return "disabled"
	}
	if u.FixedRole != nil {
		return strings.ToLower(*u.FixedRole) + ", set by hand"
	}
	return strings.ToLower(*cmp.Or(u.Role, new("none")))
}

func printUsers(a *app, users ...client.Account) {
	printTable(a, "USER\tACCESS\tTOKENS\tSIGNS IN AS", users, func(u client.Account) []any {
		identity := "-"
		if u.Identity != nil {
			identity = u.Identity.Subject + " at " + u.Identity.Issuer
		}
		return []any{u.Name, accessOf(u), len(u.Tokens), identity}
	})
}

func newListUsersCommand(a *app) *cobra.Command {
	return readingUsers(a, &cobra.Command{Use: "list", Short: "List the users", Args: cobra.NoArgs},
		func(users []client.Account, _ []string) error {
			return a.print(users, func() { printUsers(a, users...) })
		})
}

func newShowUserCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "show NAME", Short: "Show a user and their working tokens", Args: cobra.ExactArgs(1),
	}
	return readingUsers(a, command, func(users []client.Account, args []string) error {
		at := slices.IndexFunc(users, func(u client.Account) bool { return u.Name == args[0] })
		if at < 0 {
			return skill.Errorf(skill.NotFound, "there is no user %s; `skillgraph user list` shows them",
				skill.Quote(args[0]))
		}
		return a.print(users[at], func() {
			printUsers(a, users[at])
			a.printf("")
			printTokens(a, users[at].Tokens)
		})
	})
}

// A changedUser is a user after a change. Leftovers is set if they are disabled.
type changedUser struct {
	client.Account
	Leftovers []client.Leftover `json:"leftovers,omitempty"`
}

// changingUser makes a command that changes the user whom its argument names.
func changingUser(a *app, command *cobra.Command, input func() client.UserInput, say func(changedUser)) *cobra.Command {
	command.Args = cobra.ExactArgs(1)
	force := addForce(command)
	show := func(user changedUser, err error) error {
		if err != nil {
			return err
		}
		return a.print(user, func() { say(user) })
	}
	return a.either(command, func(ctx context.Context, _ *app, db Database, args []string) error {
		return show(changeStoredUser(ctx, db, args[0], input()))
	}, func(ctx context.Context, _ *app, c *client.Client, args []string) error {
		return show(changeUser(ctx, c, args[0], input(), *force))
	})
}

func disables(in client.UserInput) bool { return in.Disabled != nil && *in.Disabled }

// changeUser reads the leftovers first, since an admin who disables themselves cannot afterwards.
func changeUser(
	ctx context.Context, c *client.Client, name string, in client.UserInput, force bool,
) (changedUser, error) {
	var user changedUser
	if disables(in) {
		response, err := client.ListLeftovers(ctx, c, name)
		if err != nil {
			return user, err
		}
		user.Leftovers = response.Leftovers
	}
	response, err := client.UpdateUser(ctx, c, name, in, force)
	user.Account = response.UpdateUser
	return user, err
}

func changeStoredUser(ctx context.Context, db Database, name string, in client.UserInput) (changedUser, error) {
	change := skill.UserChange{
		Disabled: in.Disabled, Role: (*skill.Role)(in.Role), RoleFromGroups: in.RoleFromGroups != nil,
	}
	if in.Subject != nil {
		change.Link = &skill.Identity{Issuer: *cmp.Or(in.Issuer, new("")), Subject: *in.Subject}
	}
	stored, err := db.UpdateUser(ctx, name, change)
	if err != nil {
		return changedUser{}, err
	}
	user := changedUser{Account: wireUser(stored)}
	if !disables(in) {
		return user, nil
	}
	leftovers, err := db.Leftovers(ctx, name)
	for _, l := range leftovers {
		user.Leftovers = append(user.Leftovers, client.Leftover{Kind: string(l.Kind), Id: l.ID, Name: l.Name})
	}
	return user, err
}

func describeLeftover(l client.Leftover) string {
	switch skill.Kind(l.Kind) {
	case skill.KindWebhook:
		return fmt.Sprintf("The webhook %s to %s is stopped. To keep it, add it again with `skillgraph webhook add`.",
			l.Id, l.Name)
	case skill.KindCollection:
		return fmt.Sprintf(
			"The collection %s has no maintainer left who can act. Name one with `skillgraph collection add %[1]s USER --maintainer`.",
			l.Name,
		)
	case skill.KindProposal:
		return fmt.Sprintf("Their proposal %s, to %s, is still open.", l.Id, skill.OneLine(l.Name))
	default:
		return fmt.Sprintf("The token %s, which they made for %s, still works. Revoke it if they may have kept a copy.",
			l.Id, l.Name)
	}
}

func newDisableUserCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "disable NAME", Short: "End all of a user's access, and stop them from signing in again",
	}
	return changingUser(a, command, func() client.UserInput { return client.UserInput{Disabled: new(true)} },
		func(u changedUser) {
			a.printf("Disabled %s, and revoked all their tokens. Their private skills stay.", u.Name)
			for _, leftover := range u.Leftovers {
				a.printf("%s", describeLeftover(leftover))
			}
		})
}

func newEnableUserCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "enable NAME", Short: "Let a disabled user sign in or get a token again"}
	return changingUser(a, command, func() client.UserInput { return client.UserInput{Disabled: new(false)} },
		func(u changedUser) {
			a.printf("Enabled %s. Tokens that were revoked stay so.", u.Name)
		})
}

func newSetUserCommand(a *app) *cobra.Command {
	var role userRoleFlag
	command := &cobra.Command{
		Use: "set NAME", Short: "Change a user's role, or link them to a single sign-on identity",
	}
	command.Flags().Var(&role, "role", "their role from now on; with groups, their groups at the provider decide it again")
	command.Flags().String("link", "",
		"the `subject` that is to sign in as this user, with their private skills; empty unlinks")
	command.Flags().String("issuer", "", "the subject's provider (default: the server's; needed with --db)")
	command.MarkFlagsOneRequired("role", "link")
	return changingUser(a, command, func() client.UserInput {
		return client.UserInput{
			Role: unlessEmpty(string(role.roleFlag)), RoleFromGroups: role.fromGroups,
			Subject: given(command.Flags(), "link"), Issuer: given(command.Flags(), "issuer"),
		}
	}, func(u changedUser) { printUsers(a, u.Account) })
}

// A userRoleFlag is a role, or the word "groups".
type userRoleFlag struct {
	roleFlag
	fromGroups *bool
}

func (f *userRoleFlag) Type() string { return f.roleFlag.Type() + "|groups" }

func (f *userRoleFlag) Set(text string) error {
	if strings.EqualFold(text, "groups") {
		f.fromGroups = new(true)
	} else if f.roleFlag.Set(text) != nil {
		return usagef("it must be reader, editor, admin or groups")
	}
	return nil
}
