// Skillgraph is a registry of skills for coding agents: a server, and its client.
package main

//go:generate sh -c "go run . reference > cli.md.new && mv cli.md.new ../../internal/client/install/skill/references/cli.md"

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/skillgraph/skillgraph/internal/client/cli"
	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/server"
)

// version is set by the linker in a release.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, cli.Environment{
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Release: release(), Serve: serveCommand(),
		Database: func(location string) cli.Database { return server.Operator(databaseOr(location)) },
	}, os.Args[1:]))
}

func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

// databaseOr returns location, or if that is empty, the SQLite file in the user's data folder.
func databaseOr(location string) string {
	return cmp.Or(location, own.Default(release()).Database)
}
