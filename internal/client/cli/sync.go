package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/dirsync"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type syncOptions struct {
	watch bool
	all   bool
	only  bool
	check bool
	force bool
}

func newSyncCommand(a *app) *cobra.Command {
	opts := &syncOptions{}
	command := &cobra.Command{
		Use: "sync DIR [SKILL...]", Short: "Write skills as ordinary folders that work offline",
		Long: "Write the named skills into DIR, with the skills that they require. Without names, write them all.\nSkills that have left the registry are removed.\n" +
			"DIR remembers the skills that were named, so `sync DIR` then keeps just those in step.\n" +
			"A file that sync did not write, or that you have edited, is never overwritten or deleted.",
	}
	command.Flags().BoolVar(&opts.watch, "watch", false, "keep running, and sync at each change")
	command.Flags().BoolVar(&opts.all, "all", false, "forget the choice of skills, and sync all of them")
	command.Flags().BoolVar(&opts.only, "only", false,
		"replace the choice with the named skills, and remove the others")
	command.Flags().BoolVar(&opts.check, "check", false,
		"write nothing, and exit 1 if DIR is out of date (default: check each synced folder of the project)")
	command.Flags().BoolVar(&opts.force, "force", false,
		"replace the skills that another registry synced into DIR with this one's")
	a.addCollection(command)
	command.MarkFlagsMutuallyExclusive("force", "watch")
	command.MarkFlagsMutuallyExclusive("all", "only")
	command.MarkFlagsMutuallyExclusive("check", "watch")
	command.RunE = a.local(opts.run)
	return command
}

// connectForSync goes by the synced folder's login. One that has none follows the working folder's,
// unless it is an agent's own, which serves every folder.
func connectForSync(a *app, args []string) (*client.Client, error) {
	logins, _ := registries.ReadLogins(loginPath()) // connecting reports a damaged file
	if len(args) > 0 && (logins.Bound(args[0]) != "" || dirsync.IsAgentsOwn(args[0])) {
		return a.connectFor(args[0])
	}
	return a.connect()
}

func (opts *syncOptions) run(ctx context.Context, a *app, args []string) error {
	c, err := connectForSync(a, args)
	if err != nil {
		return err
	}
	switch {
	case len(args) == 0 && opts.check:
		return checkProject(ctx, a)
	case len(args) == 0:
		return usagef("name the folder to sync")
	case opts.all && len(args) > 1 || opts.only && len(args) == 1:
		return usagef("--only needs the names of skills, and --all takes none")
	}
	m := dirsync.Mirror{Client: c, Dir: args[0], Chosen: args[1:], Replace: opts.all || opts.only, Force: opts.force}
	if opts.watch {
		return watchSync(ctx, a, m)
	}
	m, err = mirrorInProject(a, m)
	if err != nil {
		return err
	} else if opts.check {
		return checkSync(ctx, a, m)
	}
	synced, err := syncOnce(ctx, a, m)
	if err == nil && (len(synced.Unknown) > 0 || synced.Broken()) {
		return errReported
	}
	return err
}

// mirrorInProject gives a mirror the scope of its folder's project, or else of the working folder's.
// An agent's own folder serves every project, so it never takes that of the one that the command was run in.
func mirrorInProject(a *app, m dirsync.Mirror) (_ dirsync.Mirror, err error) {
	dir := ""
	if root, _ := project.Root(m.Dir); root != "" || dirsync.IsAgentsOwn(m.Dir) {
		dir = m.Dir
	}
	m.Client, err = a.inProject(m.Client, dir)
	return m, err
}

func syncHome() dirsync.Home { return dirsync.Home(statePath("")) }

// withRecalls gives a mirror the registry's recalls. That also drops their cached copies.
func withRecalls(ctx context.Context, a *app, m dirsync.Mirror) (dirsync.Mirror, error) {
	recalls, err := a.cache(m.Client, skill.CLI).RefreshRecalls(ctx)
	m.Home, m.Recalls = syncHome(), recalls.All
	return m, err
}

// checkMirror is Mirror.Check, with the registry's recalls.
func checkMirror(ctx context.Context, a *app, m dirsync.Mirror, thorough bool) (*dirsync.Synced, error) {
	m, err := withRecalls(ctx, a, m)
	if err != nil {
		return nil, err
	}
	return m.Check(ctx, thorough)
}

// watchSync syncs at each change of the skills, and of the project's choice of them.
func watchSync(ctx context.Context, a *app, unscoped dirsync.Mirror) error {
	for ctx.Err() == nil {
		m, err := mirrorInProject(a, unscoped)
		if err != nil {
			return err
		}
		round, cancel := context.WithCancel(ctx)
		go func() {
			defer cancel()
			awaitOtherScope(round, a, unscoped, m.Client.ScopeKey())
		}()
		err = follow(round, a, m.Client, true, func(client.ListChange) error {
			_, err := syncOnce(ctx, a, m)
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
func awaitOtherScope(ctx context.Context, a *app, unscoped dirsync.Mirror, key string) {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
		if now, err := mirrorInProject(a, unscoped); err == nil && now.Client.ScopeKey() != key {
			return
		}
	}
}

// checkProject checks every synced folder of the project.
func checkProject(ctx context.Context, a *app) error {
	root, err := project.Root("")
	if err != nil {
		return err
	}
	var mirrors []dirsync.Mirror
	for _, dir := range dirsync.SyncedFolders(cmp.Or(root, "."), false) {
		c, err := connectForSync(a, []string{dir})
		if err != nil {
			return err
		}
		m, err := mirrorInProject(a, dirsync.Mirror{Client: c, Dir: dir})
		if err != nil {
			return err
		}
		mirrors = append(mirrors, m)
	}
	if mirrors == nil {
		return skill.Errorf(skill.NotFound, "there is no synced folder here; name the one to check")
	}
	return checkSync(ctx, a, mirrors...)
}

func checkSync(ctx context.Context, a *app, mirrors ...dirsync.Mirror) error {
	var all dirsync.Synced
	var stale []string
	for _, m := range mirrors {
		checked, err := checkMirror(ctx, a, m, true)
		if err != nil {
			return err
		}
		if len(checked.Unknown) > 0 || slices.ContainsFunc(checked.Results, isStale) {
			stale = append(stale, m.Dir)
		}
		all.Version = checked.Version
		all.Results = append(all.Results, checked.Results...)
		all.Unknown = append(all.Unknown, checked.Unknown...)
		all.Clashes = append(all.Clashes, checked.Clashes...)
		all.Lost = append(all.Lost, checked.Lost...)
		all.Recalled = append(all.Recalled, checked.Recalled...)
	}
	noteProblems(a, &all)
	err := a.print(all, func() { a.printf("%s; version %s", printResults(a, all.Results, false), all.Version) })
	switch {
	case err != nil:
		return err
	case len(all.Recalled) > 0:
		a.notef("Run `skillgraph sync %s`. It removes a recalled skill, and sets aside what you edited in that.",
			shellquote.Join(filepath.Dir(all.Recalled[0].Path)))
	case stale != nil:
		for _, dir := range stale {
			a.notef("Run `skillgraph sync %s`. It keeps a file that was edited, so delete that first.", shellquote.Join(dir))
		}
	case len(all.Lost) == 0: // each has had its warning
		return nil
	}
	return errReported
}

func isStale(r skilldir.Result) bool { return r.Outcome != skilldir.Unchanged }

func noteProblems(a *app, synced *dirsync.Synced) {
	for _, clash := range synced.Clashes {
		a.notef("warning: %s", clash)
	}
	for _, name := range synced.Unknown {
		a.notef("skillgraph: no skill is named %q; `skillgraph list --all` shows the names", name)
	}
}

func syncOnce(ctx context.Context, a *app, m dirsync.Mirror) (*dirsync.Synced, error) {
	m, err := withRecalls(ctx, a, m)
	if err != nil {
		return nil, err
	}
	synced, err := m.Sync(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range synced.Recalled {
		a.cache(m.Client, skill.CLI).NoteHeld([]string{c.Recall.Key()})
	}
	for _, r := range m.Recalls {
		if slices.ContainsFunc(synced.Unknown, r.AnswersTo) {
			a.warnOnce(r.Message)
		}
	}
	noteProblems(a, synced)
	if scope := m.Client.Scope(); scope != nil && len(scope.Pins) > 0 {
		a.cache(m.Client, skill.CLI).Report(ctx)
	}
	if synced.Partial && len(m.Chosen) == 0 {
		defer a.notef("The folder keeps the skills that were chosen for it; --all syncs every one.")
	}
	return synced, a.print(synced, func() {
		a.printf("%s; version %s", printResults(a, synced.Results, false), synced.Version)
	})
}
