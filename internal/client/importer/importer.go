package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/source"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// The outcomes of importing a skill, as the API names them.
const (
	Created   = "CREATED"
	Updated   = "UPDATED"
	Unchanged = "UNCHANGED"
	Refused   = "REFUSED"
	Proposed  = "PROPOSED"
)

// Result is what became of one skill.
type Result struct {
	client.ImportResult
	File       string `json:"file"`
	Collection string `json:"collection,omitempty"`
}

// Report is what an import did.
type Report struct {
	Version  string            `json:"version"`
	Results  []Result          `json:"results"`
	Warnings []skillmd.Finding `json:"warnings"`
	// Parts names, by collection, what a plugin has beside its skills.
	Parts map[string][]skill.Part `json:"parts,omitempty"`
	// Left has the live skills that came from a source and are no longer in it.
	Left []Left `json:"left,omitempty"`
	// Collections names those that were made.
	Collections []string `json:"collections,omitempty"`
	// Excluded names the skills that were left out on purpose.
	Excluded []string `json:"excluded,omitempty"`
	// matched has the patterns to exclude that were for some skill.
	matched map[string]bool
}

// NewReport returns one of nothing.
func NewReport() *Report {
	return &Report{Results: []Result{}, Warnings: []skillmd.Finding{}, matched: map[string]bool{}}
}

func (r *Report) warn(where, format string, args ...any) {
	r.Warnings = append(r.Warnings, skillmd.Finding{File: where, Message: fmt.Sprintf(format, args...)})
}

// Importer publishes what a Finder found.
type Importer struct {
	*Finder
	*Report
	Client *client.Client
	// Progress is told of each skill.
	Progress func()
	// unread says that some skill or folder could not be read, so that one which is missing may not have left.
	unread bool
	// destinations has the answers of the server, by collection.
	destinations map[string]destination
	// remembered has the checkpoints of the collections, by name.
	remembered map[string]skill.Checkpoints
	histories  map[skill.Source]*source.History
}

// Run publishes each skill, whole or not at all.
func (im *Importer) Run(ctx context.Context) error {
	im.Warnings = append(im.Warnings, im.Skipped...)
	earlier := len(im.Results)
	for _, finding := range im.Refused {
		im.reject("", finding)
	}
	groups, err := im.readGroups(ctx)
	if err != nil {
		return err
	}
	im.unread = len(im.Results) > earlier || len(im.withheld) > 0
	if im.Prune && !slices.ContainsFunc(im.skills, func(s found) bool { return s.from != nil }) && im.Len() > 0 {
		return skill.Errorf(skill.Invalid,
			"--prune needs to know the source, and git gives none here; name it with --source NAME")
	}
	absent, err := im.prepareCollections(ctx, groups)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		if err := im.publish(ctx, name, groups[name], absent[name]); err != nil {
			return err
		}
	}
	return nil
}

// readGroups reads the skills that are not left out, and sorts them by collection.
func (im *Importer) readGroups(ctx context.Context) (map[string][]*candidate, error) {
	if err := im.remember(ctx); err != nil {
		return nil, err
	}
	im.markExcluded()
	candidates := im.read()
	if err := im.findHomes(ctx, candidates); err != nil {
		return nil, err
	}
	groups := map[string][]*candidate{}
	for _, s := range im.skills {
		if !s.excluded || s.collection == "" { // a plugin that is left out gets no collection
			groups[s.collection] = nil
		}
	}
	for _, c := range candidates {
		groups[c.collection] = append(groups[c.collection], c)
	}
	return groups, nil
}

// read parses every SKILL.md before any is sent, so that neither of two with one name wins by coming first.
func (im *Importer) read() (accepted []*candidate) {
	var all []*candidate
	for _, s := range im.skills {
		if s.excluded {
			continue
		}
		if document := im.readOne(s.folder); document != nil {
			all = append(all, &candidate{found: s, file: s.folder.Path(), Document: document})
		}
	}
	for _, namesakes := range byName(all) {
		findings := clashes(namesakes)
		if len(findings) == 0 || !findings[0].Severe {
			accepted = append(accepted, namesakes[0])
			im.Warnings = append(im.Warnings, findings...)
			continue
		}
		for i, finding := range findings {
			im.reject(namesakes[i].Name, finding)
		}
	}
	return accepted
}

// readOne returns nil for a skill that is refused or passed over.
func (im *Importer) readOne(folder *skillmd.Folder) *skillmd.Document {
	document, warnings, err := folder.ReadToPublish()
	if err != nil {
		im.reject("", err)
	}
	if document != nil && document.LacksCommand && im.SlashCommands {
		document.UserFacing = true
	}
	im.Warnings = append(im.Warnings, warnings...)
	return document
}

func (im *Importer) reject(name string, err error) {
	finding, _ := errors.AsType[skillmd.Finding](err)
	im.Results = append(im.Results, Result{File: finding.File, ImportResult: client.ImportResult{
		Name: name, Outcome: Refused, Code: new(string(skill.AsError(err).Code)), Message: new(err.Error()),
	}})
}

// publish sends the skills of one group. Its collection is absent in a dry run that would have made it.
func (im *Importer) publish(ctx context.Context, group string, candidates []*candidate, absent bool) error {
	b := &batch{Importer: im, collection: cmp.Or(group, im.Collection), absent: absent}
	p, err := b.plan(ctx, group, candidates)
	if err != nil {
		return err
	}
	im.Warnings = append(im.Warnings, p.warnings...)
	for _, refusal := range p.refused {
		im.reject(refusal.name, refusal.Finding)
	}
	for _, c := range p.send {
		im.Progress()
		bundle, warnings, err := c.read().Bundle()
		im.Warnings = append(im.Warnings, warnings...)
		if err != nil {
			im.reject(c.Name, err)
			continue
		}
		if c.from != nil && c.folder.Uncommitted() {
			c.from.Commit = ""
		}
		if im.makesCollections() {
			im.warnOfOtherPlugins(c, bundle, p.send)
		}
		b.noteParts(bundle)
		if err := b.add(ctx, c, bundle); err != nil {
			return err
		}
	}
	if err := b.flush(ctx); err != nil {
		return err
	}
	if err := b.withdrawLeft(ctx, candidates); err != nil {
		return err
	}
	return b.leave(ctx, p.left)
}

// plan fetches what the batch's collection holds, and compares a group's candidates with it.
func (b *batch) plan(ctx context.Context, group string, candidates []*candidate) (*plan, error) {
	if b.absent {
		return &plan{send: candidates}, nil
	}
	var err error
	if b.target, err = b.destination(ctx, b.collection); err != nil {
		return nil, err
	}
	if len(b.sources()) == 0 {
		return &plan{send: candidates}, nil
	}
	scope := skill.Alone(cmp.Or(b.collection, skill.CommonsName))
	if b.Private {
		scope = &skill.Scope{Commons: new(false), RequiredCollections: new(false)}
	}
	stored, err := b.Client.In(scope).ListAll(ctx, 0, false, true)
	if err == nil {
		stored.Nodes, err = b.asPluginHas(ctx, stored.Nodes)
	}
	if err != nil {
		return nil, err
	}
	r := b.reading(group, candidates)
	r.branchOf = func(from skill.Source) string { return cmp.Or(b.historyOf(ctx, from), &source.History{}).Branch }
	if behind := (coverage{sources: b.checkCommits(ctx, group, stored.Nodes)}); behind.sources != nil {
		b.unread = true
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool {
			return behind.covers(c.from)
		})
		stored.Nodes = slices.DeleteFunc(stored.Nodes, func(s client.Summary) bool {
			return behind.covers(s.Provenance.Source.Sourced())
		})
	}
	p := newPlan(r, candidates, stored.Nodes)
	bodies := map[string]string{}
	for _, s := range p.toCompare() {
		response, err := client.GetSkill(ctx, b.Client, nil, s.Id, false, string(skill.CLI))
		if err != nil {
			return nil, err
		}
		bodies[s.Id] = response.FindSkill.Body
	}
	p.pairByText(bodies)
	return p, nil
}

// reading describes what was read for a group, of which some candidates came.
func (f *Finder) reading(group string, candidates []*candidate) reading {
	r := reading{
		coverage: f.coverage(), force: f.Force, keepCommands: f.keepCommands, commandsForNew: f.CommandsForNew,
		unread: map[string]bool{},
	}
	r.holdsSkill = func(folder string) bool {
		_, err := os.Stat(filepath.Join(folder, skill.DocumentName))
		return err == nil
	}
	for _, folder := range f.withheld {
		r.unread[folder] = true
	}
	accepted := map[*skillmd.Folder]bool{}
	for _, c := range candidates {
		accepted[c.folder] = true
	}
	for _, s := range f.skills {
		if s.from != nil && s.collection == group && !accepted[s.folder] {
			r.unread[s.from.Path] = true
		}
	}
	return r
}

// warnOfOtherPlugins names the skills that a plugin's skill reaches by a path, and that go to another collection.
func (im *Importer) warnOfOtherPlugins(c *candidate, bundle *skill.Bundle, plugin []*candidate) {
	layout, _ := bundle.Layout()
	for _, folder := range slices.Sorted(maps.Keys(layout.Skills)) {
		if !slices.ContainsFunc(plugin,
			func(other *candidate) bool { return other.Slug() == skill.Slug(layout.Skills[folder]) }) {
			message := folder +
				" is a skill of another plugin, so paths into it work only in a project that uses both collections"
			im.Warnings = append(im.Warnings, skillmd.Finding{File: c.file, Message: message})
		}
	}
}
