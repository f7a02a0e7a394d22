// Package cli is the client side of the command line: commands, output and exit codes.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Environment is what the commands need from outside.
type Environment struct {
	In       io.Reader
	Out, Err io.Writer
	Release  string
	// Serve is the command that runs a server.
	Serve *cobra.Command
	// Database reaches the database at a location directly; the empty location is the default one.
	Database func(location string) Database
}

// An app is what all commands share in one run of the program: its streams, its connection and its scope.
type app struct {
	*streams
	release    string
	serve      *cobra.Command
	database   func(location string) Database
	url, token string
	// login is the one that the command connected with.
	login registries.Login
	// startsNothing keeps the command from starting the person's own registry.
	startsNothing bool
	// switched is set once another registry has answered than last time.
	switched atomic.Pointer[string]
	disk     cache.Disk
	// These choose the scope.
	collection            string
	everywhere, noProject bool
	// started is set once the command line has been accepted, so that any error before it is one of usage.
	started bool
}

// A usageError is a command line that cannot be right, whatever the server holds.
type usageError struct{ error }

// UsageError marks err as wrong usage, which has its own exit code.
func UsageError(err error) error { return usageError{err} }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported fails a command that has already said why.
var errReported = errors.New("reported")

// Run runs a command line, and returns the exit code: 0 done, 1 failed, 2 wrong usage.
func Run(ctx context.Context, env Environment, args []string) int {
	a := &app{
		streams: &streams{in: env.In, out: env.Out, err: env.Err, interrupted: ctx.Done()},
		release: env.Release, serve: env.Serve, database: env.Database, disk: cacheDisk(),
	}
	command, err := execute(ctx, newRootCommand(a), args)
	_, wrongUsage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	case wrongUsage || !a.started:
		a.json = a.json || slices.Contains(args, "--json") // parsing may have stopped before it
		a.report(&skill.Error{Code: skill.Invalid, Message: strings.TrimSpace(err.Error())})
		a.notef("Usage: %s\nSee `%s --help`.", command.UseLine(), command.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		err = skill.Errorf(skill.Unavailable, "%s",
			strings.Replace(err.Error(), context.Canceled.Error(), "interrupted", 1))
	}
	a.report(err)
	isDisplaced := a.login.URL == registries.Default && a.machine().LastIdentity(registries.Local) != ""
	if isDisplaced && client.HasCode(err, skill.Unauthenticated) {
		a.notef("That is the server at %s. `--url local` reaches your own registry.", registries.DefaultURL)
	}
	return 1
}

// execute runs the command that args name, and returns it.
func execute(ctx context.Context, root *cobra.Command, args []string) (*cobra.Command, error) {
	if command, rest, err := root.Find(args); err == nil {
		if err := checkRepeatedFlags(command, rest); err != nil {
			return command, err
		}
	}
	root.SetArgs(args)
	return root.ExecuteContextC(ctx)
}

// report prints an error for people, and with --json also in the API's shape.
func (s *streams) report(err error) {
	message := err.Error()
	if local, ok := errors.AsType[*skill.Error](err); ok { // from a database that the command opened itself
		message = client.WithAdvice(message, local.Remedy)
	}
	s.notef("skillgraph: %s", message)
	if !s.json {
		return
	}
	code := string(skill.Invalid) // a failure without a code is of a file or a setting that the user gave
	if remote, ok := errors.AsType[*client.Error](err); ok {
		code = remote.Code
	} else if local, ok := errors.AsType[*skill.Error](err); ok {
		code = string(local.Code)
	}
	failure := map[string]any{"message": message, "extensions": map[string]string{"code": code}}
	_ = s.writeJSON(map[string]any{"errors": []any{failure}})
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:     "skillgraph",
		Short:   "A registry of skills for coding agents",
		Version: a.release, SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			err := errors.Join(readEnvironment(command.Flags()), command.ValidateRequiredFlags(),
				command.ValidateFlagGroups())
			a.started = err == nil
			return err
		},
	}
	root.SetIn(a.in)
	root.SetOut(a.out)
	root.SetErr(a.err)
	flags := root.PersistentFlags()
	flags.StringVar(&a.url, "url", "",
		"the registry, or local for your own (default: your login, or a server at "+registries.DefaultURL+", or your own)")
	flags.StringVar(&a.token, "token", "", "the token (default: the one logged in with)")
	flags.BoolVar(&a.json, "json", false, "print one JSON document")
	flags.BoolVar(&a.noProject, "no-project", false, "ignore skillgraph.yaml and skillgraph.lock")
	FromEnvironment(flags, "url", "token")

	addTopics(root, topics(a))
	root.AddCommand(newReferenceCommand(a), newPrefetchCommand(a))
	addAliases(root)
	return root
}

func init() { cobra.EnableCommandSorting = false }

const variableKey = "variable"

// FromEnvironment lets a SKILLGRAPH_* variable stand in for each of the named flags.
func FromEnvironment(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flag := flags.Lookup(name)
		variable := "SKILLGRAPH_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		flag.Usage += " [$" + variable + "]"
		flag.Annotations = map[string][]string{variableKey: {variable}}
	}
}

func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[variableKey] {
			if value := os.Getenv(variable); value != "" && !flag.Changed && flags.Set(flag.Name, value) != nil {
				err = fmt.Errorf("%s is %s, which is not a valid %s", variable, skill.Quote(value), flag.Value.Type())
			}
		}
	})
	return err
}

// ifGiven returns a function that gives a flag's value; nil if the command line does not have it.
func ifGiven[T any](command *cobra.Command, name string, value *T) func() *T {
	return func() *T {
		if command.Flags().Changed(name) {
			return value
		}
		return nil
	}
}

// group returns a command that only holds verbs.
func group(use, short string, verbs ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			var names []string
			for _, verb := range command.Commands() {
				names = append(names, verb.Name())
			}
			return usagef("say what to do: %s", strings.Join(names, ", "))
		}}
	command.AddCommand(verbs...)
	return command
}

func newVersionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print this program's release", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.print(map[string]string{"version": a.release}, func() { a.printf("skillgraph %s", a.release) })
		},
	}
}
