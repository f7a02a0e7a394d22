package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/importer"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// reportImport prints what an import did, or why it stopped.
func reportImport(a *app, r *importer.Report, o importer.Options, stopped error) error {
	if stopped != nil && len(r.Results) > 0 {
		return fmt.Errorf("%w\nThe import stopped after %s, each stored whole or not at all. Run it again to finish",
			stopped, count(len(r.Results), "skill"))
	} else if stopped != nil {
		return stopped
	}
	r.WarnOfUnmatched(o.Exclude)
	totals := map[string]int{}
	for _, result := range r.Results {
		totals[result.Outcome]++
	}
	err := a.print(r, func() {
		printImported(a, r)
		ending := ""
		if o.DryRun {
			ending = "; a dry run, so nothing was written"
		} else if r.Version != "" { // nothing may have been sent
			ending = "; version " + r.Version
		}
		printLeft(a, r.Left, o.Prune)
		a.printf("%d created, %d updated, %d unchanged, %d refused%s%s",
			totals[importer.Created], totals[importer.Updated], totals[importer.Unchanged], totals[importer.Refused],
			otherTotals(r.Left, totals[importer.Proposed]), ending)
		pointToReview(a, r)
	})
	if err == nil && totals[importer.Refused] > 0 {
		return errReported
	}
	return err
}

func printImported(a *app, r *importer.Report) {
	for _, warning := range r.Warnings {
		a.notef("warning: %s", warning)
	}
	for _, name := range r.Collections {
		a.printf("%-9s the collection %s", "created", name)
	}
	for _, result := range r.Results {
		if name := result.Name; result.Outcome != importer.Unchanged && result.Outcome != importer.Refused {
			if collection := skill.Slug(result.Collection); collection != "" && collection != skill.CommonsName {
				name = skill.RefIn(collection, name).String()
			}
			if result.Proposal != nil {
				name += " as " + result.Proposal.Id
			}
			a.printf("%-9s %s", strings.ToLower(result.Outcome), skill.OneLine(name))
			if result.Name == skill.PartsName {
				printParts(a, "            ", r.Parts[result.Collection])
			}
		}
	}
	if len(r.Excluded) > 0 {
		a.notef("%-9s %s; to bring one in, add --exclude '!NAME'", "excluded",
			skill.ListNames(r.Excluded, len(r.Excluded)))
	}
	for _, result := range r.Results { // last, where they will be seen
		if result.Message != nil {
			a.notef("%-9s %s", strings.ToLower(result.Outcome), *result.Message)
		}
	}
}

// printLeft names the skills that left their source.
func printLeft(a *app, left []importer.Left, prune bool) {
	advice := "--prune archives it"
	if prune {
		advice = "it was not pruned, because part of the source could not be read"
	}
	for _, s := range left {
		switch {
		case s.Archived:
			a.printf("%-9s %s", "archived", s.Name)
			warnOfUsers(a, s.Name, s.Dependents, len(s.Dependents))
		case !s.Proposed:
			a.notef("%-9s %s: it is no longer in the source, at %s; %s", "left", s.Name, s.Path, advice)
		case s.Proposal == nil:
			a.printf("%-9s to retire %s", "proposed", s.Name)
		case waits(s):
			a.printf("%-9s to retire %s as %s", "proposed", s.Name, s.Proposal.Id)
		default:
			a.notef("%-9s %s: it is no longer in the source, but retiring it was rejected in %s", "left", s.Name,
				s.Proposal.Id)
		}
	}
}

func waits(s importer.Left) bool {
	return s.Proposed && (s.Proposal == nil || s.Proposal.State != string(skill.Rejected))
}

// otherTotals are those that are shown only when they are not zero.
func otherTotals(left []importer.Left, proposed int) (text string) {
	archived := 0
	for _, s := range left {
		if s.Archived {
			archived++
		} else if waits(s) {
			proposed++
		}
	}
	if archived > 0 {
		text = fmt.Sprintf(", %d archived", archived)
	}
	if proposed > 0 {
		text += fmt.Sprintf(", %d proposed", proposed)
	}
	return text
}

// pointToReview says how to review an import's proposals: by batch, where there are several.
func pointToReview(a *app, r *importer.Report) {
	batches := map[string][]string{}
	add := func(id string, batch *string) {
		key := *cmp.Or(batch, &id)
		batches[key] = append(batches[key], id)
	}
	for _, result := range r.Results {
		if p := result.Proposal; p != nil {
			add(p.Id, p.Batch)
		}
	}
	for _, s := range r.Left {
		if p := s.Proposal; p != nil && waits(s) {
			add(p.Id, p.Batch)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(batches)) {
		if len(batches[id]) == 1 {
			id = batches[id][0]
		}
		a.notef(awaitsReview, id)
	}
}
