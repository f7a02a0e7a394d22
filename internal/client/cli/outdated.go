package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/project"
)

type outdatedOptions struct {
	brief bool
}

func newOutdatedCommand(a *app) *cobra.Command {
	opts := &outdatedOptions{}
	command := &cobra.Command{
		Use: "outdated [SKILL...]", Short: "Show what has changed in the registry since skills were pinned",
		Long: "Show what has changed in the registry since skills were pinned, and the new skills that the lock keeps out.\n" +
			"It exits 1 only if a pin can no longer be delivered, as after a recall.",
	}
	command.Flags().BoolVar(&opts.brief, "brief", false, "leave out the diffs")
	return a.remote(command, opts.run)
}

func (opts *outdatedOptions) run(ctx context.Context, a *app, c *client.Client, refs []string) error {
	p, err := a.projectOf("")
	if err != nil {
		return err
	} else if p == nil || p.Lock.Empty() {
		return a.print([]project.Stale{}, func() { a.printf("Nothing is pinned here.") })
	}
	if note := unchosenNote(ctx, c, p); note != "" {
		a.notef("%s", note)
	}
	stale, err := p.Stale(ctx, c, refs)
	if err == nil && !opts.brief {
		err = project.WithDiffs(ctx, c, stale)
	}
	if err == nil {
		err = a.print(stale, func() { printStale(a, stale) })
	}
	if err == nil && slices.ContainsFunc(stale, func(s project.Stale) bool { return s.State == project.Broken }) {
		return errReported
	}
	return err
}

func printStale(a *app, stale []project.Stale) {
	updatable := false
	for _, s := range stale {
		line := fmt.Sprintf("%-9s %s: %s", s.State, s.Name, describeStale(s))
		if s.State == project.Outdated {
			line += "\n" + s.Diff
		}
		a.printf("%s", line)
		updatable = updatable || s.State == project.Outdated || s.State == project.New
	}
	if len(stale) == 0 {
		a.printf("Every pin is current.")
	} else if updatable {
		a.notef("`skillgraph update` takes these changes.")
	}
}

// describeStale says how a pin stands, and what to do about it.
func describeStale(s project.Stale) (text string) {
	update, unpin := "`skillgraph update "+s.Ref()+"`", "`skillgraph unpin "+s.Ref()+"`"
	switch {
	case s.State == project.Deprecated:
		return s.DeprecationNote()
	case s.State == project.New:
		text = "the lock keeps it out until it is pinned"
	case s.State == project.Outdated:
		newest := s.Newest.Provenance
		text = fmt.Sprintf("pinned at revision %d; %s is at %d, by %s", s.Revision, s.Newest.QualifiedName,
			newest.Revision, newest.Author)
	case s.State == project.Ignored:
		text = fmt.Sprintf("its pin at revision %d has no effect, because its collection is required; %s drops the pin",
			s.Revision, update)
	case s.State == project.Retired:
		text = "it is archived or deleted, and its pin still holds; " + unpin + " drops it"
	case s.Newest != nil:
		text = fmt.Sprintf("%s; %s pins revision %d", s.Problem, update, s.Newest.Provenance.Revision)
	default:
		text = s.Problem + "; no good revision takes its place, so " + unpin + " drops the pin"
	}
	if s.Deprecation != nil {
		text += "; " + s.DeprecationNote()
	}
	return text
}
