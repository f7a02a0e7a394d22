package cache

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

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
	// Outage is set if the server could not be asked, so that this is the last copy.
	Outage error
}

// A pluginRecord lies beside its plugin, so that the folder has just what the server's archive has.
type pluginRecord struct {
	Manifest delivery.Manifest `json:"manifest"`
	Files    []skill.File      `json:"files"`
	Skills   []held            `json:"skills"`
	Clashes  []string          `json:"clashes,omitempty"`
}

func recordPath(pluginDir string) string { return pluginDir + ".json" }

// Plugin writes a collection's plugin, unless that is current. In an outage it returns the last copy.
func (c Cache) Plugin(ctx context.Context, collection string) (*Plugin, error) {
	c.Client = c.Client.In(delivery.PluginScope(collection))
	dir := filepath.Join(c.account().dir(c.Plugins), collection)
	record, err := c.updatePlugin(ctx, collection, dir)
	if client.IsOutage(err) && skilldir.Exists(filepath.Join(dir, delivery.PluginManifest)) {
		return &Plugin{Dir: dir, Outage: err}, nil
	} else if err != nil {
		return nil, err
	}
	return &Plugin{Dir: dir, Clashes: record.Clashes}, nil
}

func (c Cache) updatePlugin(ctx context.Context, collection, dir string) (*pluginRecord, error) {
	now, err := client.DescribePlugin(ctx, c.Client, c.Client.Scope(), collection)
	if err != nil {
		return nil, err
	}
	manifest := delivery.NewManifest(now.Collection.Name, now.Collection.Description, now.Skills.ContentDigest)
	var last pluginRecord
	isCurrent := readJSON(recordPath(dir), &last) == nil && last.Manifest == manifest
	if isCurrent && skilldir.Damaged(dir, last.Files) == nil {
		return &last, nil
	}

	record := &pluginRecord{Manifest: manifest}
	plugin := delivery.NewPlugin(manifest)
	for s, err := range c.Client.FetchAll(ctx, skill.CLI) {
		if err != nil {
			return nil, err
		}
		d := s.Delivery(skill.CLI)
		if err := skilldir.Admit(d); err != nil {
			return nil, err
		}
		if err := plugin.Add(d, c.Client.Loader(ctx)); err != nil {
			return nil, err
		}
		record.Skills = append(record.Skills, heldOf(s))
	}
	files, clashes := plugin.Files()
	record.Files = delivery.Listing(files)
	record.Clashes = clashes

	load := func(some []delivery.File) error {
		skilldir.Reuse(some, dir)
		return c.Client.Load(ctx, some)
	}
	return record, c.store(c.Plugins, func() error {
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
		all = append(all, stored{
			skills: append(record.Skills, held{Collection: entry.Name()}),
			remove: func() error { return errors.Join(os.RemoveAll(dir), safefile.Remove(recordPath(dir))) },
		})
	}
	return all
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
