package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/dirsync"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (a *app) sync() *cobra.Command {
	command := &cobra.Command{
		Use: "sync DIR [SKILL...]", Short: "Mirror skills as native folders that work offline",
		Long: "Mirror the named skills, or all, into DIR with those that they require, and remove those that left the registry.\n" +
			"DIR remembers the skills that were named, so `sync DIR` then keeps just those in step.\n" +
			"A file that sync did not write, or that you have edited, is never overwritten or deleted.",
		Example: "  skillgraph sync ~/.claude/skills release-notes web-research\n  skillgraph sync .agents/skills --watch\n  skillgraph sync --check",
	}
	watch := command.Flags().Bool("watch", false, "keep running, and sync at each change")
	all := command.Flags().Bool("all", false, "forget the choice of skills, and mirror all")
	only := command.Flags().Bool("only", false, "replace the choice with the named skills, and remove the others")
	check := command.Flags().Bool("check", false, "write nothing, and exit 1 unless DIR, or each synced folder of the project, is as a sync would write it")
	a.addCollection(command)
	command.MarkFlagsMutuallyExclusive("all", "only")
	command.MarkFlagsMutuallyExclusive("check", "watch")
	return a.remote(command, func(ctx context.Context, c *client.Client, args []string) error {
		switch {
		case len(args) == 0 && *check:
			return a.checkProject(ctx, c)
		case len(args) == 0:
			return usagef("name the folder to sync")
		case *all && len(args) > 1 || *only && len(args) == 1:
			return usagef("--only needs the names of skills, and --all takes none")
		}
		m := dirsync.Mirror{Client: c, Dir: args[0], Chosen: args[1:], Replace: *all || *only}
		if *watch {
			return a.watchSync(ctx, m)
		}
		m, err := a.mirrorInProject(m)
		if err != nil {
			return err
		} else if *check {
			return a.checkSync(ctx, m)
		}
		synced, err := a.syncOnce(ctx, m)
		if err == nil && len(synced.Unknown) > 0 {
			return errReported
		}
		return err
	})
}

// mirrorInProject gives a mirror the scope of its folder's project, or else of the working folder's.
// An agent's own folder serves every project, so it never takes that of the one that the command was run in.
func (a *app) mirrorInProject(m dirsync.Mirror) (_ dirsync.Mirror, err error) {
	dir := ""
	if root, _ := project.Root(m.Dir); root != "" || dirsync.IsAgentsOwn(m.Dir) {
		dir = m.Dir
	}
	m.Client, err = a.inProject(m.Client, dir)
	return m, err
}

// watchSync syncs at each change of the skills, and of the project's choice of them.
func (a *app) watchSync(ctx context.Context, unscoped dirsync.Mirror) error {
	for ctx.Err() == nil {
		m, err := a.mirrorInProject(unscoped)
		if err != nil {
			return err
		}
		round, cancel := context.WithCancel(ctx)
		go func() {
			defer cancel()
			a.awaitOtherScope(round, unscoped, m.Client.ScopeKey())
		}()
		err = a.follow(round, m.Client, true, func(client.ListChange) error {
			_, err := a.syncOnce(ctx, m)
			return err
		})
		cancel()
		if err != nil {
			return err
		}
	}
	return nil
}

// awaitOtherScope passes over files that cannot be read, as they are while someone types in them.
func (a *app) awaitOtherScope(ctx context.Context, unscoped dirsync.Mirror, key string) {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
		if now, err := a.mirrorInProject(unscoped); err == nil && now.Client.ScopeKey() != key {
			return
		}
	}
}

// checkProject checks every synced folder of the project.
func (a *app) checkProject(ctx context.Context, c *client.Client) error {
	root, err := project.Root("")
	if err != nil {
		return err
	}
	var mirrors []dirsync.Mirror
	for _, dir := range dirsync.SyncedFolders(cmp.Or(root, "."), false) {
		m, err := a.mirrorInProject(dirsync.Mirror{Client: c, Dir: dir})
		if err != nil {
			return err
		}
		mirrors = append(mirrors, m)
	}
	if mirrors == nil {
		return skill.Errorf(skill.NotFound, "there is no synced folder here; name the one to check")
	}
	return a.checkSync(ctx, mirrors...)
}

func (a *app) checkSync(ctx context.Context, mirrors ...dirsync.Mirror) error {
	var all dirsync.Synced
	for _, m := range mirrors {
		checked, err := m.Check(ctx, true)
		if err != nil {
			return err
		}
		all.Version, all.Results = checked.Version, append(all.Results, checked.Results...)
		all.Unknown, all.Clashes = append(all.Unknown, checked.Unknown...), append(all.Clashes, checked.Clashes...)
	}
	a.noteProblems(&all)
	err := a.print(all, func() { a.printf("%s; version %s", a.printResults(all.Results, false), all.Version) })
	if err == nil && (len(all.Unknown) > 0 || slices.ContainsFunc(all.Results, isStale)) {
		a.notef("Run `skillgraph sync %s`. It keeps a file that was edited, so delete that first.", shellquote.Join(mirrors[0].Dir))
		return errReported
	}
	return err
}

func isStale(r skilldir.Result) bool { return r.Outcome != skilldir.Unchanged }

func (a *app) noteProblems(synced *dirsync.Synced) {
	for _, clash := range synced.Clashes {
		a.notef("warning: %s", clash)
	}
	for _, name := range synced.Unknown {
		a.notef("skillgraph: no skill is named %q; `skillgraph list --all` shows the names", name)
	}
}

func (a *app) syncOnce(ctx context.Context, m dirsync.Mirror) (*dirsync.Synced, error) {
	synced, err := m.Sync(ctx)
	if err != nil {
		return nil, err
	}
	a.noteProblems(synced)
	if scope := m.Client.Scope(); scope != nil && len(scope.Pins) > 0 {
		a.cache(m.Client, skill.CLI).Report(ctx)
	}
	if synced.Partial && len(m.Chosen) == 0 {
		defer a.notef("The folder keeps the skills that were chosen for it; --all mirrors every one.")
	}
	return synced, a.print(synced, func() { a.printf("%s; version %s", a.printResults(synced.Results, false), synced.Version) })
}
