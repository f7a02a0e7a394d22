package cache

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	// unreportedName holds the uses that a command in a sandbox could not report, one to a line.
	unreportedName  = ".unreported"
	unreportedBytes = 64 << 10
	reportPatience  = 400 * time.Millisecond
)

type unreported struct {
	Use   skill.Use
	Event skill.UseEvent
}

// Use says where the cache's requests come from; nil if they are not to be counted.
func (c Cache) Use() *skill.Use {
	if c.Agent == "" {
		return nil
	}
	project := c.Client.Project()
	return &skill.Use{Agent: c.Agent, Project: project.Name, ProjectKey: project.Key, KeepTask: project.KeepPrompts}
}

// Report tells the server of some uses, and of the project's pins.
// A failure is nobody's problem, so it is not returned.
func (c Cache) Report(ctx context.Context, events ...skill.UseEvent) {
	if use := c.Use(); use != nil {
		ctx, cancel := context.WithTimeout(ctx, client.Patience(reportPatience))
		defer cancel()
		_, _ = client.RecordUse(ctx, c.Client, c.Client.Scope(), *use, append([]skill.UseEvent{}, events...), true)
	}
}

// ReportFetch is Report for a copy that was delivered. In an outage it leaves the use for the hook to report.
func (c Cache) ReportFetch(ctx context.Context, kept *Copy) {
	event := skill.UseEvent{Kind: skill.Fetched, Skill: kept.ID, Revision: kept.Number}
	if kept.Outage == nil {
		c.Report(ctx, event)
	} else {
		c.Leave(event)
	}
}

// Leave keeps a use for the hook to report.
func (c Cache) Leave(event skill.UseEvent) {
	if use := c.Use(); use != nil {
		_ = c.leave(unreported{*use, event})
	}
}

func (c Cache) leave(u unreported) error {
	root, err := c.writableRoot()
	if err != nil {
		return err
	}
	line, _ := json.Marshal(u) // of plain values
	return safefile.Update(c.unreportedPath(root), safefile.Cached, func(lines []byte) ([]byte, error) {
		if len(lines) > unreportedBytes {
			return lines, nil
		}
		return slices.Concat(lines, line, []byte("\n")), nil
	})
}

func (c Cache) unreportedPath(root string) string {
	return filepath.Join(root, c.Client.Account(), unreportedName)
}

// HasUnreported reports whether a command has left uses.
func (c Cache) HasUnreported() bool {
	return slices.ContainsFunc(c.roots(), func(root string) bool { return skilldir.Exists(c.unreportedPath(root)) })
}

// ReportLeft sends the uses that were left.
func (c Cache) ReportLeft(ctx context.Context) {
	for _, root := range c.roots() {
		for line := range bytes.Lines(take(c.unreportedPath(root))) {
			var u unreported
			if c.Agent != "" && json.Unmarshal(line, &u) == nil {
				u.Use.KeepTask = false // it would seem to follow a later prompt
				_, _ = client.RecordUse(ctx, c.Client, nil, u.Use, []skill.UseEvent{u.Event}, false)
			}
		}
	}
}

// take reads a file and removes it, so that no other process gets the same lines.
func take(path string) []byte {
	if !skilldir.Exists(path) {
		return nil
	}
	dir, err := safefile.Lock(filepath.Dir(path), safefile.Cached)
	if err != nil {
		return nil
	}
	defer dir.Unlock()
	data, err := os.ReadFile(path)
	if err != nil || os.Remove(path) != nil {
		return nil
	}
	return data
}
