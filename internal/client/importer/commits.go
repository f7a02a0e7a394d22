package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// This file keeps an import from putting an older commit in a newer one's place.

// historyOf returns that of the work tree from which a source was read; nil if it is not in git.
func (im *Importer) historyOf(ctx context.Context, from skill.Source) *source.History {
	if im.histories == nil {
		im.histories = map[skill.Source]*source.History{}
		byRoot := map[string]*source.History{}
		for _, s := range im.skills {
			if s.from == nil {
				continue
			}
			if _, known := byRoot[s.root]; !known {
				byRoot[s.root] = source.ReadHistory(ctx, s.root, im.remotes[s.root])
			}
			im.histories[folderOf(s.from.Source)] = byRoot[s.root]
		}
	}
	return im.histories[folderOf(from)]
}

// folderOf leaves of a source what a checkpoint is for.
func folderOf(s skill.Source) skill.Source { return skill.Source{URL: s.URL, Dir: s.Dir} }

// checkCommits returns the sources that are behind what the collection has, and refuses each.
// For the others, it prepares the checkpoints that go with the batch.
func (b *batch) checkCommits(ctx context.Context, group string, stored []client.Summary) (behind []skill.Source) {
	checked := map[skill.Source]bool{}
	for _, from := range b.sources() {
		if checked[folderOf(from)] {
			continue
		}
		checked[folderOf(from)] = true
		next := skill.Checkpoint{URL: from.URL, Dir: from.Dir, Exclude: b.exclusions(b.collection, from.URL)}
		if h := b.historyOf(ctx, from); h != nil && !b.Propose {
			next.Commit, next.CommittedAt, next.Earlier = h.Head, &h.CommittedAt, h.Earlier
			if !b.Force && !b.follows(ctx, h, b.lastImports(from, stored), &next) {
				behind = append(behind, from)
				continue
			}
		}
		next.Earlier = next.Earlier[:min(len(next.Earlier), skill.MaxEarlierCommits)]
		if len(b.checkpoints) < skill.MaxCheckpoints && slices.ContainsFunc(b.skills, func(s found) bool {
			return s.collection == group && s.from != nil && folderOf(s.from.Source) == folderOf(from)
		}) {
			b.checkpoints = append(b.checkpoints, next)
		}
	}
	return behind
}

// lastImports returns the checkpoints that an import of a source must follow.
// Where the collection has none, the commits of the skills that were saved last stand in.
func (b *batch) lastImports(from skill.Source, stored []client.Summary) skill.Checkpoints {
	const maxStandIns = 3
	last := b.remembered[collectionName(b.collection)].Overlapping(from)
	if last != nil {
		return last
	}
	read := coverage{sources: []skill.Source{from}}
	for _, s := range slices.SortedFunc(slices.Values(stored), func(a, b client.Summary) int {
		return b.Provenance.UpdatedAt.Compare(a.Provenance.UpdatedAt)
	}) {
		was := s.Provenance.Source.Sourced()
		if len(last) < maxStandIns && read.covers(was) && was.Commit != "" &&
			!slices.ContainsFunc(last, func(c skill.Checkpoint) bool { return c.Commit == was.Commit }) {
			last = append(last, skill.Checkpoint{Commit: was.Commit})
		}
	}
	return last
}

// follows reports whether a commit may follow some imports, and says what is in doubt.
// It adds those that the commit comes after to the next checkpoint.
func (b *batch) follows(ctx context.Context, h *source.History, last skill.Checkpoints, next *skill.Checkpoint) bool {
	const remedy = "Nothing was imported from it, since that would undo later changes. " +
		"Bring it up to date, as `git pull` does, or roll back with --force"
	for _, c := range last {
		finding := skillmd.Finding{File: next.URL, Code: skill.Conflict}
		imported := fmt.Sprintf("%.12s, which was last imported into %s", c.Commit, b.where())
		switch h.Compare(ctx, c) {
		case source.Follows:
			earlier := skill.Distinct(slices.Concat(next.Earlier, []string{c.Commit}, c.Earlier))
			next.Earlier = slices.DeleteFunc(earlier, func(id string) bool {
				return id == h.Head || !skill.IsCommitID(id)
			})
			continue
		case source.Behind:
			finding.Message = fmt.Sprintf("commit %.12s is behind %s. %s", h.Head, imported, remedy)
		case source.Older:
			finding.Message = fmt.Sprintf("commit %.12s seems to be behind %s: this clone is shallow or has not "+
				"fetched that commit, so only their dates could be compared. %s", h.Head, imported, remedy)
		case source.Apart:
			b.warn(next.URL, "commit %.12s does not have %s, in its history; what only that one had is undone",
				h.Head, imported)
			continue
		case source.Unknown:
			b.warn(next.URL, "this clone is shallow, so git cannot tell whether commit %.12s is behind %s; "+
				"nothing that it knows says so", h.Head, imported)
			continue
		}
		b.reject("", finding)
		return false
	}
	return true
}

func (b *batch) where() string {
	if b.Private {
		return "your private skills"
	}
	return collectionName(b.collection)
}

// collectionName is the registry's name for what was typed.
func collectionName(typed string) string { return skill.Slug(cmp.Or(typed, skill.CommonsName)) }

// commitOf returns the commit to show a candidate's reviewers; nil if nobody reviews it, or it is in none.
func (b *batch) commitOf(ctx context.Context, c *candidate) *skill.Commit {
	if !b.target.proposes || c.from == nil || c.from.Commit == "" {
		return nil
	}
	if h := b.historyOf(ctx, c.from.Source); h != nil {
		return h.LastChange(ctx, c.from.Path)
	}
	return nil
}
