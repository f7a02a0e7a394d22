package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/dirsync"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// checkScope checks the working folder's project and pins, and the synced folders in it and under the home folder.
func checkScope(ctx context.Context, a *app, c *client.Client) (checks []check) {
	p, err := a.projectOf("")
	if err != nil {
		return []check{{"project", false, err.Error()}}
	}
	root := "."
	if p != nil {
		root = p.Dir
		checks = append(checkManifest(ctx, c, p), checkPins(ctx, c, p)...)
		if note := unchosenNote(ctx, c, p); note != "" {
			checks = append(checks, check{"pins", true, note})
		}
	}
	home, _ := os.UserHomeDir()
	root, _ = filepath.Abs(root)
	for _, dir := range skill.Distinct(append(dirsync.SyncedFolders(root, root == home),
		dirsync.SyncedFolders(home, true)...)) {
		checks = append(checks, checkFolder(ctx, a, dirsync.Mirror{Client: c, Dir: dir}))
	}
	return checks
}

func checkManifest(ctx context.Context, c *client.Client, p *project.Project) (checks []check) {
	c = p.Connect(c, func(warning string) { checks = append(checks, check{"project", false, warning}) })
	response, err := client.ListSkills(ctx, c, c.Scope(), 0, nil, false, true, nil)
	if err != nil {
		return []check{{"project", false, err.Error()}}
	}
	return append(checks, check{
		"project", true, fmt.Sprintf("%s chooses %s", p.Manifest.Path, count(response.Skills.TotalCount, "skill")),
	})
}

// checkPins takes an outdated pin for no problem: holding a skill back is what a pin is for.
func checkPins(ctx context.Context, c *client.Client, p *project.Project) []check {
	if len(p.Lock.Pins) == 0 {
		return nil
	}
	stale, err := p.Stale(ctx, c, nil)
	if err != nil {
		return []check{{"pins", false, err.Error()}}
	} else if len(stale) == 0 {
		return []check{{"pins", true, count(len(p.Lock.Pins), "pin") + ", all current"}}
	}
	var names []string
	for _, s := range stale {
		names = append(names, s.Name+" is "+string(s.State))
	}
	holds := !slices.ContainsFunc(stale, func(s project.Stale) bool { return s.State == project.Broken })
	return []check{
		{
			"pins", holds,
			fmt.Sprintf("%d of %d are stale: %s; see `skillgraph outdated`", len(stale), len(p.Lock.Pins),
				skill.ListNames(names, len(names))),
		},
	}
}

func unchosenNote(ctx context.Context, c *client.Client, p *project.Project) string {
	names := p.Unchosen(ctx, c)
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("only pins bring %s, which %s does not choose; `skillgraph unpin NAME` drops one",
		skill.ListNames(names, len(names)), project.ManifestName)
}

func checkFolder(ctx context.Context, a *app, m dirsync.Mirror) check {
	m, err := mirrorInProject(a, m)
	var checked *dirsync.Synced
	if err == nil {
		checked, err = m.Check(ctx, false)
	}
	if err != nil {
		return check{"folder", false, fmt.Sprintf("%s cannot be checked: %v", m.Dir, err)}
	}
	var stale []string
	for _, r := range checked.Results {
		if isStale(r) && r.Outcome != skilldir.Edited { // an edit is the user's to make
			stale = append(stale, filepath.Base(r.Path)+" is "+string(r.Outcome))
		}
	}
	if stale == nil && checked.Clashes != nil {
		return check{"folder", false, strings.Join(checked.Clashes, ". ")}
	} else if stale == nil {
		return check{"folder", true, m.Dir + " is in step"}
	}
	return check{
		"folder", false,
		fmt.Sprintf("%s is stale: %s; run `skillgraph sync %s`", m.Dir, skill.ListNames(stale, len(stale)),
			shellquote.Join(m.Dir)),
	}
}
