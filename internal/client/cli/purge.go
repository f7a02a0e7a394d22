package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type purgeOptions struct {
	revision func() *int
	yes      bool
	user     string
}

func newPurgeCommand(a *app) *cobra.Command {
	opts := &purgeOptions{}
	command := newSkillCommand(a, "purge", "Erase a revision's text and files for good, or a whole skill's")
	command.Long = "Erase a skill's text and files from the database, with all its history. It cannot be undone.\n" +
		"With --revision, erase only that revision, and any other revision of the skill with the same content.\n" +
		"It is for admins, and for the owner of a private skill. It empties your cache. Copies that others fetched, and earlier backups, stay."
	opts.revision = addRevision(command, "erase only this revision; it cannot be the newest")
	addYes(command, &opts.yes)
	command.Flags().StringVar(&opts.user, "user", "", "erase all of this user's private skills, in place of SKILL")
	command.MarkFlagsMutuallyExclusive("user", "revision")
	command.Args = opts.checkArgs
	return a.authoring(command, opts.run)
}

func (opts *purgeOptions) checkArgs(command *cobra.Command, args []string) error {
	if opts.user != "" {
		return cobra.NoArgs(command, args)
	}
	return cobra.ExactArgs(1)(command, args)
}

func (opts *purgeOptions) run(ctx context.Context, a *app, c *client.Client, args []string) error {
	if opts.user != "" {
		return purgeUser(ctx, a, c, opts.user, opts.yes)
	}
	history, err := readHistory(ctx, c, args[0], 1)
	if err != nil {
		return err
	}
	if !opts.yes {
		if err := confirmPurge(ctx, a, c, history.Id, opts.revision()); err != nil {
			return err
		}
	}
	response, err := client.PurgeSkill(ctx, c, history.Id, opts.revision(), false)
	if err != nil {
		return err
	}
	a.cache(c, skill.CLI).Empty()
	purged := &response.PurgeSkill
	defer warnOfRemnants(a, purged)
	return a.print(purged, func() {
		if len(purged.Revisions) == 0 {
			a.printf("%q was purged already.", purged.Name)
		} else {
			a.printf("Purged %s; version %s", describePurge(purged), purged.Version)
		}
	})
}

func confirmPurge(ctx context.Context, a *app, c *client.Client, id string, revision *int) error {
	response, err := client.PurgeSkill(ctx, c, id, revision, true)
	if err != nil || len(response.PurgeSkill.Revisions) == 0 {
		return err
	}
	a.preview("This would erase the text and files of %s. It cannot be undone.", describePurge(&response.PurgeSkill))
	warnOfRemnants(a, &response.PurgeSkill)
	return a.confirm("Purge it?", "nothing was purged")
}

func describePurge(p *client.Purged) string { return describeRevisions(p.Revisions, p.Name) }

// describeRevisions gives every number, however many there are.
func describeRevisions(revisions []int, name string) string {
	numbers := make([]string, len(revisions))
	for i, number := range revisions {
		numbers[i] = strconv.Itoa(number)
	}
	noun := "revisions"
	if len(numbers) == 1 {
		noun = "revision"
	}
	return fmt.Sprintf("%s %s of %q", noun, strings.Join(numbers, ", "), name)
}

// warnOfRemnants gives the revisions of one skill that hold the same thing in one line.
func warnOfRemnants(a *app, p *client.Purged) {
	type line struct{ what, id, name string }
	var lines []line
	revisions := map[line][]int{}
	for _, r := range p.Remnants {
		l := line{r.Part, r.SkillId, r.SkillName}
		if r.Credential != nil {
			l.what = *r.Credential + " from " + r.Part
		}
		if revisions[l] == nil {
			lines = append(lines, l)
		}
		revisions[l] = append(revisions[l], r.Revision)
	}
	for _, l := range lines {
		numbers := slices.Compact(slices.Sorted(slices.Values(revisions[l])))
		holder, verb := describeRevisions(numbers, l.name), "has"
		if skill.IsProposalID(l.id) {
			holder = fmt.Sprintf("a proposal for %q", l.name)
		} else if len(numbers) > 1 {
			verb = "have"
		}
		a.notef("warning: %s stays stored, because %s (%s) %s it too", l.what, holder, l.id, verb)
	}
	if p.RemnantsCut {
		a.notef("warning: the search for what stays stored reached its limit, so there may be more")
	}
	warnOfUsers(a, strconv.Quote(p.Name), p.Dependents, len(p.Dependents))
}
