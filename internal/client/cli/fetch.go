package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/cache"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// audienceFlag is the value of --audience.
type audienceFlag skill.Audience

func addAudience(command *cobra.Command, f *audienceFlag) {
	*f = audienceFlag(skill.CLI)
	command.Flags().Var(f, "audience", "who will read the instructions: cli for an agent with only a shell, or agent for one that calls tools")
}

func (f *audienceFlag) String() string { return strings.ToLower(string(*f)) }
func (f *audienceFlag) Type() string   { return "cli|agent" }

func (f *audienceFlag) Set(text string) error {
	*f = audienceFlag(strings.ToUpper(text))
	if skill.Audience(*f) != skill.CLI && skill.Audience(*f) != skill.Agent {
		return errors.New("it must be cli or agent")
	}
	return nil
}

// fetchOptions say which skill get and path fetch.
type fetchOptions struct {
	audience audienceFlag
	archived bool
	revision func() *int
}

// fetching makes a command of what is done with a fetched skill.
// If it delivers the skill's content, that counts as a use.
func fetching(a *app, command *cobra.Command, delivers bool, run func(*cache.Copy) error) *cobra.Command {
	var o fetchOptions
	command.Args = cobra.MinimumNArgs(1)
	command.ValidArgsFunction = a.completeSkills
	addAudience(command, &o.audience)
	command.Flags().BoolVar(&o.archived, "archived", false, "look among archived skills")
	o.revision = addRevision(command, "this revision, even of an archived or deleted skill (default: the newest)")
	return a.scoped(command, func(ctx context.Context, a *app, c *client.Client, args []string) error {
		wanted := cache.Wanted{Ref: strings.Join(args, " "), Archived: o.archived, Revision: o.revision()}
		copies := a.cache(c, skill.Audience(o.audience))
		kept, err := copies.Get(ctx, wanted)
		if err != nil {
			return err
		}
		if delivers {
			defer copies.ReportFetch(ctx, kept)
		}
		return run(kept)
	})
}

// A location is what --json says of a cached skill.
type location struct {
	Folder string `json:"folder,omitempty"`
	// CachedAt is set if the server could not be reached.
	CachedAt time.Time `json:"cachedAt,omitzero"`
	// Lacks is set by get, if this machine lacks something that the skill needs.
	Lacks *skill.Needs `json:"lacks,omitempty"`
}

func locationOf(kept *cache.Copy) location {
	return location{Folder: cmp.Or(kept.Folder, &skill.Folder{}).Dir, CachedAt: kept.CheckedAt}
}

func newGetCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "get NAME|ID|SLUG", Short: "Print a skill as an agent gets it, and put its files on disk",
	}
	return fetching(a, command, true, func(kept *cache.Copy) error {
		if !a.json {
			a.printf("%s", kept.Envelope())
			return nil
		}
		here := locationOf(kept)
		if kept.Lacks.String() != "" {
			here.Lacks = kept.Lacks
		}
		return a.writeMerged(kept.Fetched, here)
	})
}

func newPathCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "path SKILL", Short: "Put a skill on disk, and print its folder",
	}
	return fetching(a, command, false, func(kept *cache.Copy) error {
		if kept.Problem != nil {
			return fmt.Errorf("%q could not be put on disk: %w", kept.Name, kept.Problem)
		}
		if kept.Outage != nil {
			a.notef("skillgraph: %s", kept.Staleness())
		}
		return a.print(locationOf(kept), func() { a.printf("%s", kept.Folder.Dir) })
	})
}

// readFileOf gets a bundled file from the server, or in an outage from the cache.
func readFileOf(
	ctx context.Context, a *app, c *client.Client, wanted cache.Wanted, path string,
) (*client.FileContent, error) {
	copies := a.cache(c, skill.CLI)
	if c.Scope() != nil && len(c.Scope().Pins) > 0 && wanted.Revision == nil {
		kept, err := copies.Get(ctx, wanted) // which checks the bytes against any pin
		if err != nil {
			return nil, err
		}
		if kept.Folder != nil && kept.Outage == nil {
			return kept.ReadFile(path)
		}
	}
	response, err := client.GetFile(ctx, c, c.Scope(), wanted.Ref, path, wanted.Revision)
	if client.HasCode(err, skill.NotFound) {
		copies.Confirm(ctx, wanted) // it may be the skill that is gone, and not only the file
	}
	if !client.IsOutage(err) {
		return &response.SkillFile, err
	}
	kept, err := copies.Offline(ctx, wanted, err)
	if err != nil {
		return nil, err
	}
	a.notef("skillgraph: %s", kept.Staleness())
	return kept.ReadFile(path)
}

type fileOptions struct {
	output   string
	revision func() *int
}

func newFileCommand(a *app) *cobra.Command {
	opts := &fileOptions{}
	command := &cobra.Command{
		Use: "file SKILL PATH", Short: "Print a file that is bundled with a skill", Args: cobra.ExactArgs(2),
		ValidArgsFunction: a.completeSkills,
	}
	command.Flags().StringVarP(&opts.output, "output", "o", "", "write to this new file instead, with its run bit")
	opts.revision = addRevision(command, "print the file as it was at this revision (default: the newest)")
	return a.scoped(command, opts.run)
}

func (opts *fileOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	file, err := readFileOf(ctx, a, c, cache.Wanted{Ref: args[0], Revision: opts.revision()}, args[1])
	if err != nil {
		return err
	}
	switch {
	case opts.output != "":
		if err := writeNewFile(opts.output, file.Data, file.File.Executable); err != nil {
			return err
		}
		return a.print(file.File, func() {})
	case a.json:
		return a.writeJSON(file)
	case !isTerminal(a.out):
		_, err = a.out.Write(file.Data)
	case skill.IsText(string(file.Data)):
		a.printf("%s", file.Data)
	default:
		err = fmt.Errorf("%s is not text; write it to a file with --output", file.File.Path)
	}
	return err
}

func writeNewFile(path string, data []byte, executable bool) error {
	mode := fs.FileMode(0o666)
	if executable {
		mode = 0o777
	}
	return safefile.Create(path, mode, data)
}
