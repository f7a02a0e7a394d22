package mirror

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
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
	return &skill.Use{Agent: c.Agent, Project: project.Name, KeepTask: project.KeepPrompts}
}

// Report tells the server of some uses, and of the project's pins. A failure is nobody's problem, so it is not returned.
func (c Cache) Report(ctx context.Context, events ...skill.UseEvent) {
	if use := c.Use(); use != nil {
		ctx, cancel := context.WithTimeout(ctx, reportPatience)
		defer cancel()
		_, _ = client.RecordUse(ctx, c.Client, c.Client.Scope(), *use, append([]skill.UseEvent{}, events...), true)
	}
}

// ReportFetch is Report for a copy that was delivered. In an outage it leaves the use for the hook to report.
func (c Cache) ReportFetch(ctx context.Context, kept *Copy) {
	event := skill.UseEvent{Kind: skill.Fetched, Skill: kept.Id, Revision: kept.Provenance.Revision}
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

// UseOf describes a use of the skill in a folder, if sync wrote it.
func UseOf(folder string, kind skill.UseKind) (_ skill.UseEvent, synced bool) {
	r := readRecord(folder, bySync)
	if r == nil {
		return skill.UseEvent{}, false
	}
	return skill.UseEvent{Kind: kind, Skill: cmp.Or(r.ID, r.Name), Revision: r.Revision}, true
}

func (c Cache) leave(u unreported) error {
	root, err := c.writableRoot()
	if err != nil {
		return err
	}
	path := filepath.Join(c.accountDir(root), unreportedName)
	if info, err := os.Stat(path); err == nil && info.Size() > unreportedBytes {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(u), file.Close())
}

// HasUnreported reports whether a command has left uses.
func (c Cache) HasUnreported() bool {
	return slices.ContainsFunc(c.roots(), func(root string) bool { return exists(filepath.Join(c.accountDir(root), unreportedName)) })
}

// ReportLeft sends the uses that were left. It takes them first, so that no other process sends them too.
func (c Cache) ReportLeft(ctx context.Context) {
	for _, root := range c.roots() {
		path := filepath.Join(c.accountDir(root), unreportedName)
		taken := path + "-" + rand.Text()
		if os.Rename(path, taken) != nil {
			continue
		}
		data, _ := os.ReadFile(taken)
		_ = os.Remove(taken)
		for line := range bytes.Lines(data) {
			if u := (unreported{}); c.Agent != "" && json.Unmarshal(line, &u) == nil {
				u.Use.KeepTask = false // it would seem to follow a later prompt
				_, _ = client.RecordUse(ctx, c.Client, nil, u.Use, []skill.UseEvent{u.Event}, false)
			}
		}
	}
}
