package cli

import (
	"context"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Database is direct access to a registry's database, for whoever can open it.
type Database interface {
	CreateToken(ctx context.Context, request skill.TokenRequest) (*skill.Token, string, error)
	Tokens(ctx context.Context) ([]skill.Token, error)
	RevokeToken(ctx context.Context, id string) (token *skill.Token, others int, err error)
	Users(ctx context.Context) ([]skill.User, error)
	UpdateUser(ctx context.Context, name string, change skill.UserChange) (*skill.User, error)
	Leftovers(ctx context.Context, user string) ([]skill.Leftover, error)
	Backup(ctx context.Context, destination string) (rows int, err error)
	Recover(ctx context.Context, backup string) (*skill.Recovery, error)
	// Find says where the database is, without any password, and whether a registry is there.
	Find(ctx context.Context) (where string, exists bool, err error)
}

func newTokenCommand(a *app) *cobra.Command {
	return withDatabase(group("token", "Manage tokens, through the server or with --db directly",
		newTokenCreateCommand(a), newTokenListCommand(a), newTokenRevokeCommand(a)))
}

func withDatabase(command *cobra.Command) *cobra.Command {
	command.PersistentFlags().String("db", "", "work directly on this SQLite file or postgres:// URL")
	FromEnvironment(command.PersistentFlags(), "db")
	return command
}

// either runs direct when the command has --db, and otherwise run against the server.
func (a *app) either(
	command *cobra.Command, direct func(context.Context, *app, Database, []string) error, run remoteRun,
) *cobra.Command {
	remote := a.remote(command, run).RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if location := given(command.Flags(), "db"); location != nil {
			return direct(command.Context(), a, a.database(*location), args)
		}
		return remote(command, args)
	}
	return command
}

func wireToken(t *skill.Token) client.Token {
	return client.Token{
		Id: t.ID, User: t.User, Role: string(t.Role), CreatedAt: t.CreatedAt, ExpiresAt: t.ExpiresAt,
		RevokedAt: t.RevokedAt,
		ReadOnly:  t.ReadOnly, Collection: unlessEmpty(t.OnlyCollection()), Sso: t.SSO,
		Label: t.Label, CreatedBy: t.CreatedBy, LastUsedAt: t.LastUsedAt,
	}
}

func wireTokens(stored []skill.Token) []client.Token {
	tokens := []client.Token{}
	for _, t := range stored {
		tokens = append(tokens, wireToken(&t))
	}
	return tokens
}

type tokenCreateOptions struct {
	user       string
	collection string
	label      string
	readOnly   bool
	expires    expiryFlag
	role       roleFlag
}

func newTokenCreateCommand(a *app) *cobra.Command {
	opts := &tokenCreateOptions{}
	opts.role = roleFlag(skill.Reader)
	command := &cobra.Command{
		Use: "create --user NAME", Short: "Make a token, and show it once", Args: cobra.NoArgs,
		Long: "Make a token, and show it once. After the first, every request needs one, so make an admin's first.\n" +
			"Private skills made before that belong to the user \"local\".\n" +
			"A token with --read-only or --collection is for an agent or a pipeline: it cannot approve or manage. Anyone may make one for themselves.",
	}
	command.Flags().StringVar(&opts.user, "user", "", "who the token acts as")
	command.Flags().Var(&opts.role, "role", "a reader uses skills, an editor also publishes them, and an admin also manages people")
	command.Flags().Var(&opts.expires, "expires",
		"when it ends: 12h, 90d, or a date such as 2030-01-31 (default: never)")
	command.Flags().StringVar(&opts.label, "label", "", "what it is for, as token list will show")
	command.Flags().BoolVar(&opts.readOnly, "read-only", false, "narrow it so that it writes nothing")
	command.Flags().StringVar(&opts.collection, "collection", "",
		"narrow it to this collection; it still reads the commons")
	_ = command.MarkFlagRequired("user") // it was just defined
	return a.either(command, opts.runOnDatabase, opts.run)
}

func (opts *tokenCreateOptions) runOnDatabase(ctx context.Context, a *app, db Database, _ []string) error {
	where, existed, err := db.Find(ctx)
	if err != nil {
		return err
	}
	token, secret, err := db.CreateToken(ctx, skill.TokenRequest{
		User: opts.user, Role: skill.Role(opts.role), ExpiresAt: opts.expires.at, ReadOnly: opts.readOnly,
		Collection: opts.collection, Label: opts.label,
	})
	if err != nil {
		return err
	}
	made := client.NewToken{Token: wireToken(token), Secret: secret}
	if existed {
		return printNewToken(a, made, needsToken)
	}
	a.notef(
		"Made a new, empty database at %s, since there was none. If you meant another, run this again with the right --db.",
		where,
	)
	return printNewToken(a, made, "It works only on a server that is started on that database.")
}

func (opts *tokenCreateOptions) run(ctx context.Context, a *app, c *client.Client, _ []string) error {
	response, err := client.CreateToken(ctx, c, opts.user, string(opts.role), opts.expires.at, opts.readOnly,
		opts.collection, opts.label)
	if err != nil {
		return err
	}
	return printNewToken(a, response.CreateToken, needsToken)
}

const needsToken = "Every request now needs a token: give one to `skillgraph login`."

func printNewToken(a *app, t client.NewToken, advice string) error {
	return a.print(t, func() {
		a.printf("%s", t.Secret)
		a.notef("That is %s's %s token, id %s. It is not shown again. %s", t.Token.User, strings.ToLower(t.Token.Role),
			t.Token.Id, advice)
		if t.Token.Sso {
			a.notef("It ends with your sign-in, by %s. For one that lasts, an admin can make a token for a user of its own, such as ci.",
				t.Token.ExpiresAt.Local().Format(time.DateTime))
		}
	})
}

func printTokens(a *app, tokens []client.Token) {
	printTable(a, "ID\tUSER\tROLE\tCREATED\tEXPIRES\tREVOKED\tLAST USED\tKIND\tLABEL", tokens,
		func(t client.Token) []any {
			var kinds []string
			if t.Sso {
				kinds = append(kinds, "single sign-on")
			}
			if t.ReadOnly {
				kinds = append(kinds, "read-only")
			}
			if t.Collection != nil {
				kinds = append(kinds, "only "+*t.Collection)
			}
			return []any{
				t.Id, t.User, strings.ToLower(t.Role), t.CreatedAt, t.ExpiresAt, t.RevokedAt, t.LastUsedAt,
				unlessEmpty(strings.Join(kinds, ", ")), unlessEmpty(t.Label),
			}
		})
}

func newTokenListCommand(a *app) *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List your tokens, or everyone's if you are an admin",
		Args: cobra.NoArgs}
	return a.either(command, runTokenListOnDatabase, runTokenList)
}

func runTokenListOnDatabase(ctx context.Context, a *app, db Database, _ []string) error {
	stored, err := db.Tokens(ctx)
	if err != nil {
		return err
	}
	tokens := wireTokens(stored)
	return a.print(tokens, func() { printTokens(a, tokens) })
}

func runTokenList(ctx context.Context, a *app, c *client.Client, _ []string) error {
	tokens, err := c.Tokens(ctx)
	if err != nil {
		return err
	}
	return a.print(tokens, func() { printTokens(a, tokens) })
}

func addForce(command *cobra.Command) *bool {
	return command.Flags().Bool("force", false, "even if that leaves no admin")
}

type tokenRevokeOptions struct {
	force *bool
}

func newTokenRevokeCommand(a *app) *cobra.Command {
	opts := &tokenRevokeOptions{}
	command := &cobra.Command{
		Use: "revoke ID", Short: "End a token, and close its websockets", Args: cobra.ExactArgs(1),
	}
	opts.force = addForce(command)
	return a.either(command, opts.runOnDatabase, opts.run)
}

func (opts *tokenRevokeOptions) runOnDatabase(ctx context.Context, a *app, db Database, args []string) error {
	token, others, err := db.RevokeToken(ctx, args[0])
	if err != nil {
		return err
	}
	return printRevoked(a, &client.RevokeTokenRevokeToken{Token: wireToken(token), Others: others})
}

func (opts *tokenRevokeOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	response, err := client.RevokeToken(ctx, c, args[0], *opts.force)
	if err != nil {
		return err
	}
	return printRevoked(a, &response.RevokeToken)
}

func printRevoked(a *app, t *client.RevokeTokenRevokeToken) error {
	return a.print(t, func() {
		a.printf("Revoked %s's token %s.", t.User, t.Id)
		if t.Others > 0 {
			const format = "%s still has %s. `skillgraph token list` shows which work, " +
				"and an admin ends them all with `skillgraph user disable %s`."
			a.notef(format, t.User, count(t.Others, "other token"), shellquote.Join(t.User))
		}
	})
}

type roleFlag skill.Role

func (f *roleFlag) String() string { return strings.ToLower(string(*f)) }
func (f *roleFlag) Type() string   { return "reader|editor|admin" }

func (f *roleFlag) Set(text string) error {
	*f = roleFlag(strings.ToUpper(text))
	if !skill.Role(*f).Includes(skill.Reader) {
		return usagef("it must be reader, editor or admin")
	}
	return nil
}

type expiryFlag struct{ at *time.Time }

func (f *expiryFlag) String() string { return "" }
func (f *expiryFlag) Type() string   { return "when" }

func (f *expiryFlag) Set(text string) error {
	if span, err := ParseSpan(text); err == nil {
		f.at = new(time.Now().Add(span))
	} else if date, err := time.ParseInLocation(time.DateOnly, text, time.Local); err == nil {
		f.at = &date
	} else if instant, err := time.Parse(time.RFC3339, text); err == nil {
		f.at = &instant
	} else {
		return usagef("it must be a time from now, such as 12h or 90d, or a date, such as 2030-01-31")
	}
	return nil
}
