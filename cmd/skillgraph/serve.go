package main

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillgraph/skillgraph/internal/client/cli"
	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/server"
)

type logOptions struct {
	format string
	level  slog.Level
}

func serveCommand() *cobra.Command {
	config := server.Config{
		Release: release(), Quota: server.DefaultQuota, SignInLifetime: server.DefaultSignInLifetime,
		Idle: server.DefaultIdle,
	}
	logging := logOptions{}
	stop, setOwn := false, false
	command := &cobra.Command{
		Use: "serve", Short: "Run the registry", Args: cobra.NoArgs,
		Long: "Run the registry: the console at /, GraphQL at /graphql, GraphiQL at /graphiql and MCP at /mcp.\n" +
			"Until a token is made, it serves only this machine, and on Linux only your account.\n" +
			"On your own you do not need this: commands start your own registry in the background.",
		PreRunE: func(*cobra.Command, []string) error {
			if problem := problemWith(&config, logging); problem != "" {
				return cli.UsageError(errors.New(problem))
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			home := own.Default(release())
			if stop {
				return stopOwn(command, home)
			}
			if setOwn {
				return setOwnModel(command, home, config.Embeddings)
			}
			config.DB = databaseOr(config.DB)
			if isSameFile(config.DB, home.Database) {
				config.Own = &home
			} else if config.Background {
				return cli.UsageError(errors.New("your own registry is always on the default database"))
			}
			config.Log = logging.logger(command.ErrOrStderr())
			config.LimitLocalUser = command.Flags().Changed("rate-limit")
			model, err := chooseModel(config.Embeddings, home, config.Own != nil)
			if err != nil {
				config.Log.Warn("matching by words alone", "error", err)
			}
			config.Embeddings = model
			config.SignOn.ClientSecret = os.Getenv("SKILLGRAPH_OIDC_CLIENT_SECRET")
			return server.Run(command.Context(), config)
		},
	}
	addServeFlags(command.Flags(), &config, &logging)
	command.Flags().BoolVar(&stop, "stop", false, "stop your own registry, which runs in the background")
	command.Flags().BoolVar(&setOwn, ownFlag, false, "save the --embeddings flags for your own registry, and exit")
	command.Flags().BoolVar(&config.Background, own.BackgroundFlag, false, "run as your own registry")
	command.Flags().Lookup(own.BackgroundFlag).Hidden = true
	return command
}

// problemWith says what is wrong with the flags; empty if nothing is.
func problemWith(config *server.Config, logging logOptions) string {
	switch {
	case config.Rate < 0 || config.MaxConnections < 1 || logging.format != "text" && logging.format != "json":
		return "--rate-limit must be 0 or more, --max-connections 1 or more, and --log-format text or json"
	case config.MaxStale <= 0:
		return "--max-stale must be more than 0, such as 5m"
	case config.SignInLifetime <= 0:
		return "--oidc-lifetime must be more than 0, such as 12h"
	case config.Audit < 0:
		return "--audit must be a time such as 90d"
	case config.KeepPrompts < 0 || config.KeepPrompts > 0 && config.NoUsage:
		return "--keep-prompts must be a time such as 30d, and does not go with --no-usage"
	}
	return ""
}

func stopOwn(command *cobra.Command, home own.Home) error {
	stopped, err := home.Stop(command.Context())
	if errors.Is(err, own.ErrClaimed) {
		return fmt.Errorf("the server on your database, process %d, was started with `skillgraph serve`; stop it there",
			home.LastServer().PID)
	} else if err != nil {
		return err
	}
	message := "Your own registry was not running."
	if stopped {
		message = "Stopped your own registry. The next command that needs it starts it again."
	}
	if asJSON, _ := command.Flags().GetBool("json"); asJSON {
		message = fmt.Sprintf(`{"stopped":%t}`, stopped)
	}
	_, err = fmt.Fprintln(command.OutOrStdout(), message)
	return err
}

// isSameFile compares two paths, which need not exist yet.
func isSameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	absolute, _ := filepath.Abs(a)
	return absolute == b || os.SameFile(first, second)
}

func addServeFlags(flags *pflag.FlagSet, config *server.Config, logging *logOptions) {
	flags.SortFlags = false
	flags.StringVar(&config.Addr, "addr", server.DefaultAddr, "where to listen")
	flags.StringVar(&config.DB, "db", "", "a SQLite file or a postgres:// URL (default: a file in your data folder)")
	flags.BoolVar(&config.NoSeeds, "no-seeds", false, "do not add or update the built-in skills and tools")
	flags.BoolVar(&config.PublicRead, "public-read", false,
		"let callers without a token read the commons, and every collection that is not members-only")
	flags.StringVar(&config.TLSCert, "tls-cert", "", "serve HTTPS with this PEM certificate `file`")
	flags.StringVar(&config.TLSKey, "tls-key", "", "the certificate's PEM key `file`")
	flags.BoolVar(&config.BehindProxy, "behind-proxy", false,
		"trust X-Forwarded-For and X-Forwarded-Proto; needs tokens")
	flags.Float64Var(&config.Rate, "rate-limit", server.DefaultRate,
		"requests a second for each caller: a token, the tokens that one person made, or an anonymous address; 0 lifts the limits on requests and work")
	flags.IntVar(&config.MaxConnections, "max-connections", server.DefaultMaxConnections,
		"open connections, websockets included")
	flags.Var((*sizeFlag)(&config.Quota), "quota",
		"the most that one user's private skills may take, with their history; 0 is no limit")
	config.MaxStale = server.DefaultMaxStale
	flags.Var((*spanFlag)(&config.MaxStale), "max-stale",
		"how long to serve private and members-only skills while the database is out of reach")
	flags.BoolVar(&config.NoUsage, "no-usage", false, "do not count which skills are used")
	flags.Var((*spanFlag)(&config.KeepPrompts), "keep-prompts",
		"keep the prompts of projects that agree for this long, such as 30d; without it, any that were kept are erased")
	flags.Var((*spanFlag)(&config.Audit), "audit",
		"record who is delivered which revision, and keep that for this long, such as 90d")
	addModelFlags(flags, &config.Embeddings)
	flags.StringVar(&config.PublicURL, "public-url", "",
		"where people reach this server, for links, the install script and the return from single sign-on")
	flags.StringVar(&config.Dist, "dist", "",
		"hand out the archives that make dist wrote in this `folder`, at /install.sh (default: only this program)")
	flags.StringVar(&config.SignOn.Issuer, "oidc-issuer", "", "sign people in at this OpenID Connect provider's `URL`")
	flags.StringVar(&config.SignOn.ClientID, "oidc-client-id", "",
		"this server's id there; its secret is $SKILLGRAPH_OIDC_CLIENT_SECRET")
	flags.StringSliceVar(&config.SignOn.Domains, "oidc-domain", nil,
		"admit only people of this verified `domain`, as readers if no --oidc-group is given; repeat it for several")
	flags.Var((*grantsFlag)(&config.SignOn.Grants), "oidc-group",
		"what a group gets: reader, editor, admin, member:COLLECTION or maintainer:COLLECTION; repeat it, or join with ;")
	flags.StringVar(&config.SignOn.GroupsClaim, "oidc-groups-claim", "groups",
		"the claim that lists a person's groups; it may be nested, as realm_access.roles is")
	flags.StringSliceVar(&config.SignOn.Scopes, "oidc-scopes", nil,
		"the scopes to ask for beside openid (default: profile, email, and groups if the provider allows it)")
	flags.Var((*spanFlag)(&config.SignInLifetime), "oidc-lifetime",
		"how long a sign-in lasts, and so how long access outlasts leaving the provider")
	flags.StringVar(&logging.format, "log-format", "text", "text or json")
	flags.TextVar(&logging.level, "log-level", slog.LevelInfo, "debug, which logs each request, or info, warn or error")
	flags.VisitAll(func(flag *pflag.Flag) { cli.FromEnvironment(flags, flag.Name) })
}

func (o logOptions) logger(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: o.level}
	if o.format == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
