package cli

import (
	"cmp"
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
		checks = append(checkManifest(ctx, a, c, p), checkPins(ctx, c, p)...)
		if note := unchosenNote(ctx, c, p); note != "" {
			checks = append(checks, check{"pins", true, note})
		}
		checks = append(checks, checkNamesakes(ctx, c, p)...)
	} else {
		checks = checkDefaultScope(ctx, c)
	}
	checks = append(checks, checkRequired(ctx, c)...)
	checks = append(checks, checkNeeds(ctx, p.Connect(c, nil))...)
	home, _ := os.UserHomeDir()
	root, _ = filepath.Abs(root)
	for _, dir := range skill.Distinct(append(dirsync.SyncedFolders(root, root == home),
		dirsync.SyncedFolders(home, true)...)) {
		checks = append(checks, checkFolder(ctx, a, dirsync.Mirror{Client: c, Dir: dir}))
	}
	return checks
}

func checkManifest(ctx context.Context, a *app, c *client.Client, p *project.Project) (checks []check) {
	c = p.Connect(c, func(warning string) {
		a.warned = append(a.warned, warning)          // so that checking a folder does not repeat it
		if !strings.HasPrefix(warning, p.Lock.Path) { // checkPins says more of those
			checks = append(checks, check{"project", false, warning})
		}
	})
	total, err := countSkills(ctx, c)
	if err != nil {
		return []check{{"project", false, err.Error()}}
	}
	return append(checks, check{"project", true, fmt.Sprintf("%s chooses %s", p.Manifest.Path, count(total, "skill"))})
}

// checkDefaultScope reports a private skill that has the name of a required one.
func checkDefaultScope(ctx context.Context, c *client.Client) (checks []check) {
	warn := func(warning string) { checks = append(checks, check{"skills", false, warning}) }
	if _, err := countSkills(ctx, c.With(client.Selection{Warn: warn})); err != nil {
		warn(err.Error())
	}
	return checks
}

// countSkills always gives a scope, since the server warns only of one that it is given.
func countSkills(ctx context.Context, c *client.Client) (int, error) {
	response, err := client.ListSkills(ctx, c, cmp.Or(c.Scope(), &skill.Scope{}), 0, nil, false, true, nil)
	return response.Skills.TotalCount, err
}

func checkRequired(ctx context.Context, c *client.Client) []check {
	response, err := client.ListCollections(ctx, c)
	if err != nil {
		return []check{{"required", false, err.Error()}}
	}
	var names []string
	for _, collection := range response.Collections {
		if collection.Required {
			names = append(names, collection.Name)
		}
	}
	if names == nil {
		return nil
	}
	return []check{{"required", true, "every project has the skills of " + strings.Join(names, ", ")}}
}

func checkNamesakes(ctx context.Context, c *client.Client, p *project.Project) (checks []check) {
	for _, note := range p.Namesakes(ctx, c) {
		checks = append(checks, check{"names", true, note.Name + ": " + note.Detail})
	}
	return checks
}

// checkPins takes an outdated pin or a new skill for no problem: holding those back is what a lock is for.
func checkPins(ctx context.Context, c *client.Client, p *project.Project) (checks []check) {
	if p.Lock.Empty() {
		return nil
	}
	all, err := p.Stale(ctx, c, nil)
	if err != nil {
		return []check{{"pins", false, err.Error()}}
	}
	var stale, fresh []string
	for _, s := range all {
		if s.State == project.New {
			fresh = append(fresh, s.Name)
			continue
		}
		stale = append(stale, s.Name+" is "+string(s.State))
		holds := s.State != project.Broken && s.State != project.Ignored
		if s.State != project.Outdated || s.Deprecation != nil {
			checks = append(checks, check{"pins", holds, s.Name + ": " + describeStale(s)})
		}
	}
	summary := check{"pins", true, count(len(p.Lock.Pins), "pin") + ", all current"}
	if stale != nil {
		summary.OK = !slices.ContainsFunc(checks, func(c check) bool { return !c.OK })
		summary.Message = fmt.Sprintf("%d of %d are stale: %s; see `skillgraph outdated`", len(stale), len(p.Lock.Pins),
			skill.ListNames(stale, len(stale)))
	}
	if fresh != nil {
		checks = append(checks, check{"pins", true, fmt.Sprintf("the lock keeps out %s until `skillgraph update`: %s",
			count(len(fresh), "new skill"), skill.ListNames(fresh, len(fresh)))})
	}
	return append([]check{summary}, checks...)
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
		checked, err = checkMirror(ctx, a, m, false)
	}
	if err != nil {
		return check{"folder", false, fmt.Sprintf("%s cannot be checked: %v", m.Dir, err)}
	}
	var stale []string
	for _, r := range checked.Results {
		if r.Outcome == skilldir.Recalled {
			stale = append(stale, r.Message)
		} else if isStale(r) && r.Outcome != skilldir.Edited { // an edit is the user's to make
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
