package source

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// History is what a work tree knows of the commits up to the one that it has checked out.
type History struct {
	Head        string
	CommittedAt time.Time
	// Earlier has the newest commits before Head. Even a shallow clone knows its parents.
	Earlier []string
	// Branch is empty if none is checked out.
	Branch  string
	root    string
	shallow bool
	// remote is set for a temporary clone, which may fetch more.
	remote *Remote
	// lastChanges has the last commit that changed each file and folder; nil until it is asked for.
	lastChanges map[string]*skill.Commit
}

// ReadHistory returns nil for a folder that is not the top of a work tree with a commit.
// remote is where the work tree was fetched from; nil for a person's own.
func ReadHistory(ctx context.Context, root string, remote *Remote) *History {
	if !exists(filepath.Join(root, ".git")) {
		return nil
	}
	h := &History{root: root, remote: remote}
	head := strings.Fields(h.ask(ctx, "log", "-1", "--no-show-signature", "--format=%H %ct", "HEAD", "--"))
	if len(head) != 2 {
		return nil
	}
	seconds, _ := strconv.ParseInt(head[1], 10, 64) // git wrote it
	h.Head, h.CommittedAt = head[0], time.Unix(seconds, 0).UTC()
	h.shallow = h.ask(ctx, "rev-parse", "--is-shallow-repository") == "true"
	h.Branch = h.ask(ctx, "branch", "--show-current")
	header, _, _ := strings.Cut(h.ask(ctx, "cat-file", "commit", h.Head), "\n\n")
	for line := range strings.SplitSeq(header, "\n") {
		if parent, ok := strings.CutPrefix(line, "parent "); ok {
			h.Earlier = append(h.Earlier, parent)
		}
	}
	listed := h.ask(ctx, "rev-list", "--skip=1", "--max-count="+strconv.Itoa(skill.MaxEarlierCommits), h.Head, "--")
	h.Earlier = skill.Distinct(append(h.Earlier, strings.Fields(listed)...))
	return h
}

// ask returns git's answer; empty if it has none.
func (h *History) ask(ctx context.Context, args ...string) string {
	out, _ := git(ctx, h.root, args...)
	return strings.TrimSpace(out)
}

// Order is how a checked-out commit stands to one that was imported before.
type Order int

const (
	// Follows means that it is the same commit, or a later one.
	Follows Order = iota
	// Behind means that importing it would undo later commits.
	Behind
	// Older means that git cannot tell, and that the dates say it is behind.
	Older
	// Apart means that neither commit has the other in its history.
	Apart
	// Unknown means that git cannot tell, and that nothing says it is behind.
	Unknown
)

// Compare says how Head stands to the commit of an earlier import.
func (h *History) Compare(ctx context.Context, last skill.Checkpoint) Order {
	isNewer := last.CommittedAt != nil && h.CommittedAt.After(*last.CommittedAt)
	switch {
	case !skill.IsCommitID(last.Commit), last.Commit == h.Head, slices.Contains(h.Earlier, last.Commit):
		return Follows
	case slices.Contains(last.Earlier, h.Head):
		return Behind
	case h.remote != nil && isNewer: // the usual pull, which is not worth a second fetch
		return Follows
	case h.remote != nil:
		h.ask(ctx, "fetch", "--quiet", "--no-recurse-submodules", "--depth=1000", "--", h.remote.fetchURL(),
			last.Commit)
	}
	if h.ask(ctx, "cat-file", "-t", last.Commit) == "commit" {
		if order := h.compareKnown(ctx, last.Commit); order != Unknown {
			return order
		}
	}
	// A whole clone that lacks the commit has not fetched it yet, unless the history was rewritten.
	isWhole := !h.shallow && h.remote == nil
	switch {
	case slices.Contains(last.Earlier, h.ask(ctx, "rev-parse", "--verify", "--quiet", "@{upstream}")):
		return Behind
	case last.CommittedAt != nil && (h.CommittedAt.Before(*last.CommittedAt) || isWhole && !isNewer):
		return Older
	case isWhole:
		return Apart
	}
	return Unknown
}

// compareKnown is Compare for a commit that the repository has.
func (h *History) compareKnown(ctx context.Context, last string) Order {
	precedes := func(a, b string) bool {
		_, err := git(ctx, h.root, "merge-base", "--is-ancestor", a, b)
		return err == nil
	}
	switch {
	case precedes(h.Head, last):
		return Behind
	case h.remote != nil, precedes(last, h.Head):
		return Follows
	case precedes(last, "@{upstream}"): // it has commits of its own, and has not pulled
		return Behind
	case h.shallow:
		return Unknown
	}
	return Apart
}

// LastChange returns the last commit that changed a file or a folder, or else Head.
func (h *History) LastChange(ctx context.Context, name string) *skill.Commit {
	if h.lastChanges == nil {
		h.lastChanges = h.readChanges(ctx)
	}
	if commit := h.lastChanges[name]; commit != nil {
		return commit
	}
	return h.lastChanges[""]
}

// readChanges reads the recent commits with one command. The empty name has Head.
func (h *History) readChanges(ctx context.Context) map[string]*skill.Commit {
	const nextCommit = "\x00\x00\x01"
	changes := map[string]*skill.Commit{}
	log, _ := git(ctx, h.root, "log", "--max-count=200", "--no-show-signature", "--no-renames", "--name-only", "-z",
		"--root", "--encoding=UTF-8", "--format=%x00%x00%x01%H%x00%aN <%aE>%x00%B", h.Head, "--")
	for record := range strings.SplitSeq(log, nextCommit) {
		fields := strings.Split(record, "\x00")
		if len(fields) < 3 || !skill.IsCommitID(fields[0]) {
			continue
		}
		commit := &skill.Commit{
			ID: fields[0], Author: skill.Brief(strings.ToValidUTF8(fields[1], "?"), skill.MaxPathBytes/4),
			Message: skill.Shorten(strings.TrimSpace(strings.ToValidUTF8(fields[2], "?")),
				skill.MaxCommitMessageBytes/4),
		}
		if commit.ID == h.Head {
			changes[""] = commit
		}
		for _, name := range fields[3:] {
			for name = strings.TrimPrefix(name, "\n"); name != "" && changes[name] == nil; name = path.Dir(name) {
				changes[name] = commit
			}
		}
	}
	return changes
}
