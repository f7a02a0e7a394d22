package cache

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Plugin is a collection on disk as a Claude Code plugin.
type Plugin struct {
	Dir string
	// Clashes say where one skill's scripts would find another's files.
	Clashes []string
	// LeftOut names what the plugin lacks because its collection allows no executables.
	LeftOut []string
	// Outage is set if the server could not be asked, so that this is the last copy.
	Outage error
}

// A pluginRecord lies beside its plugin, so that the folder has just what the server's archive has.
type pluginRecord struct {
	Manifest delivery.Manifest `json:"manifest"`
	Files    []skill.File      `json:"files"`
	Skills   []held            `json:"skills"`
	Clashes  []string          `json:"clashes,omitempty"`
	LeftOut  []string          `json:"leftOut,omitempty"`
	// Parts is nil if the plugin has none.
	Parts *held `json:"parts,omitempty"`
	// Executables says whether they were allowed. It is nil if the release that wrote the folder did not ask.
	Executables *bool `json:"executables"`
}

func recordPath(pluginDir string) string { return pluginDir + ".json" }

// Plugin writes a collection's plugin, unless that is current. In an outage it returns the last copy.
func (c Cache) Plugin(ctx context.Context, collection string) (*Plugin, error) {
	c.Client = c.Client.In(delivery.PluginScope(collection))
	dir := filepath.Join(c.account().dir(c.Plugins), collection)
	record, err := c.updatePlugin(ctx, collection, dir)
	if client.IsOutage(err) {
		c.account().evictRecalled() // whoever heard of a recall may have ended before it did this
	}
	if client.IsOutage(err) && skilldir.Exists(filepath.Join(dir, skill.PluginManifest)) {
		return &Plugin{Dir: dir, Outage: err}, nil
	} else if err != nil {
		return nil, err
	}
	return &Plugin{Dir: dir, Clashes: record.Clashes, LeftOut: record.LeftOut}, nil
}

func (c Cache) updatePlugin(ctx context.Context, collection, dir string) (*pluginRecord, error) {
	now, err := client.DescribePlugin(ctx, c.Client, c.Client.Scope(), collection, string(skill.CLI))
	if err != nil {
		return nil, err
	}
	source := delivery.PluginSource{
		Collection: now.Collection.Name, Description: now.Collection.Description,
		ContentDigest: now.Skills.ContentDigest, AllowExecutables: now.Collection.AllowExecutables,
	}
	record := &pluginRecord{Executables: &source.AllowExecutables}
	if parts := now.Collection.Parts; parts != nil {
		source.Parts = parts.Delivery(skill.CLI)
		if err := skilldir.Admit(source.Parts); err != nil {
			return nil, err
		}
		record.Parts = new(heldOf(parts))
	}
	record.Manifest = source.Manifest()

	var last pluginRecord
	isCurrent := readJSON(recordPath(dir), &last) == nil && last.Manifest == record.Manifest && last.Executables != nil
	if isCurrent && skilldir.Damaged(dir, last.Files) == nil {
		return &last, nil
	}
	if last.Parts != nil && record.Parts == nil { // so that they are gone even if the rest cannot be fetched
		if err := removePlugin(dir); err != nil {
			return nil, err
		}
	}
	return record, c.writePlugin(ctx, dir, source, record)
}

// writePlugin fetches the skills, completes the record, and writes it and the folder.
func (c Cache) writePlugin(ctx context.Context, dir string, source delivery.PluginSource, record *pluginRecord) error {
	plugin, err := delivery.NewPlugin(source, c.Client.Loader(ctx))
	if err != nil {
		return err
	}
	for s, err := range c.Client.FetchAll(ctx, skill.CLI) {
		if err != nil {
			return err
		}
		d := s.Delivery(skill.CLI)
		if err := skilldir.Admit(d); err != nil {
			return err
		}
		if err := plugin.Add(d); err != nil {
			return err
		}
		record.Skills = append(record.Skills, heldOf(s))
	}
	files, clashes := plugin.Files()
	record.Files = delivery.Listing(files)
	record.Clashes = clashes
	record.LeftOut = plugin.LeftOut()

	load := func(some []delivery.File) error {
		skilldir.Reuse(some, dir)
		return c.Client.Load(ctx, some)
	}
	return c.store(c.Plugins, func() error {
		if _, err := skilldir.Write(dir, files, skilldir.Options{Private: true, Load: load}); err != nil {
			return err
		}
		data, _ := json.Marshal(record) // of plain values
		return safefile.Write(recordPath(dir), safefile.Cached, data)
	})
}

// plugins returns the account's. They are removed without the lock, which a download that is refused holds.
func (a account) plugins() (all []stored) {
	if a.Plugins == "" {
		return nil
	}
	entries, _ := os.ReadDir(a.dir(a.Plugins))
	for _, entry := range entries {
		if !entry.IsDir() || !skill.IsStandardName(entry.Name()) {
			continue
		}
		dir := filepath.Join(a.dir(a.Plugins), entry.Name())
		var record pluginRecord
		if readJSON(recordPath(dir), &record) != nil { // an earlier release wrote it
			record.Skills = []held{{Collection: unknownCollection}}
		}
		if record.Parts != nil {
			record.Skills = append(record.Skills, *record.Parts)
		}
		all = append(all, stored{
			skills: append(record.Skills, held{Collection: entry.Name()}),
			remove: func() error { return removePlugin(dir) },
		})
	}
	return all
}

func removePlugin(dir string) error {
	return errors.Join(os.RemoveAll(dir), safefile.Remove(recordPath(dir)))
}

// evictExecutables removes those plugins of some collections that were written while executables were allowed.
func (a account) evictExecutables(collections []string) {
	if a.Plugins == "" {
		return
	}
	entries, _ := os.ReadDir(a.dir(a.Plugins))
	for _, entry := range entries {
		dir := filepath.Join(a.dir(a.Plugins), entry.Name())
		var record pluginRecord
		if slices.Contains(collections, entry.Name()) && readJSON(recordPath(dir), &record) == nil &&
			record.Executables != nil && *record.Executables {
			_ = removePlugin(dir) // a sandbox may not allow it, and the plugin's own command will hear the same
		}
	}
}

// WriteMarketplace writes the server's marketplace of plugins that run this program, and returns its folder.
func (c Cache) WriteMarketplace(ctx context.Context) (string, error) {
	data, err := c.Client.Marketplace(ctx)
	if err != nil {
		return "", err
	}
	return c.Marketplace, c.store(c.Plugins, func() error {
		path := filepath.Join(c.Marketplace, ".claude-plugin", "marketplace.json")
		return safefile.Write(path, safefile.Private, data)
	})
}
