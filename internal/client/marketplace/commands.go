package marketplace

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// A command's Name is at first its path below its folder, without the extension.
type command struct {
	skillmd.Command
	listed string
}

// findCommands finds those that the manifest lists, or else those in the usual folder, and those that the entry adds.
func (p *Plugin) findCommands() (commands []command) {
	if p.manifest[keyCommands] == nil {
		if usual, ok := p.find(keyCommands, false); ok && usual.IsDir {
			commands = p.commandsIn(usual, ".")
		}
	}
	for _, declared := range []any{p.manifest[keyCommands], p.entry[keyCommands]} {
		byName, _ := declared.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			commands = append(commands, p.describedCommand(name, byName[name])...)
		}
		paths, _ := pathsIn(declared)
		for _, name := range paths {
			if found, ok := p.find(name, true); ok && found.IsDir {
				commands = append(commands, p.commandsIn(found, ".")...)
			} else if ok {
				commands = append(commands, commandIn(found, ".")...)
			}
		}
	}
	return commands
}

// commandsIn finds those in a folder and below it. A folder that has a SKILL.md is one skill instead.
func (p *Plugin) commandsIn(dir skillmd.Entry, prefix string) (commands []command) {
	if p.addSkill(dir, path.Join(keySkills, path.Base(dir.Path))) || strings.Count(prefix, "/") > maxDepth {
		return nil
	}
	for _, inner := range p.inside(dir) {
		if inner.IsDir {
			commands = append(commands, p.commandsIn(inner, path.Join(prefix, path.Base(inner.Path)))...)
		} else {
			commands = append(commands, commandIn(inner, prefix)...)
		}
	}
	return commands
}

// commandIn returns none for a file that is not Markdown.
func commandIn(file skillmd.Entry, prefix string) []command {
	extension := path.Ext(file.Path)
	if !strings.EqualFold(extension, ".md") {
		return nil
	}
	name := path.Join(prefix, strings.TrimSuffix(path.Base(file.Path), extension))
	return []command{{skillmd.Command{Name: name, File: file.Real}, file.Path}}
}

// describedCommand reads one for which the manifest has a name, and a file or a text.
func (p *Plugin) describedCommand(name string, value any) []command {
	fields, _ := value.(map[string]any)
	c := command{Command: skillmd.Command{Name: name, Frontmatter: map[string]any{}}}
	c.Description, _ = fields["description"].(string)
	c.Text, _ = fields["content"].(string)
	for field, key := range map[string]string{
		"argumentHint": "argument-hint", "allowedTools": "allowed-tools", "model": "model",
	} {
		if fields[field] != nil {
			c.Frontmatter[key] = fields[field]
		}
	}
	if source, _ := fields["source"].(string); source != "" {
		found, ok := p.find(cleanPath(source), true)
		if !ok {
			return nil
		}
		c.File, c.listed, c.Text = found.Real, found.Path, ""
		return []command{c}
	}
	if c.Text == "" {
		p.skip(p.Dir, `the command %s has neither a "source" nor a "content"`, skill.Quote(name))
		return nil
	}
	c.File = path.Join(p.Dir, keyCommands, skill.FolderName(name)+".md")
	c.listed = c.File
	return []command{c}
}

// nameCommands makes skills of them. Claude Code lets a command share a skill's name, and a collection does not.
func (p *Plugin) nameCommands(commands []command) (contents []Content) {
	taken, seen := map[string]bool{}, map[string]bool{}
	for _, s := range p.skills {
		taken[skill.Slug(s.Name())] = true
	}
	// One that lies deeper gives way.
	slices.SortStableFunc(commands, func(a, b command) int {
		return strings.Count(a.Name, "/") - strings.Count(b.Name, "/")
	})
	for _, c := range commands {
		if seen[c.File] {
			continue
		}
		seen[c.File] = true
		place := path.Join(keyCommands, c.Name+".md")
		c.Name = strings.NewReplacer("/", "-", ":", "-").Replace(c.Name)
		if wanted := c.Name; taken[skill.Slug(wanted)] {
			c.Name += "-command"
			p.note(skillmd.Finding{
				File: p.market.tree.Show(c.listed),
				Message: "another skill of the plugin is named " + skill.Quote(wanted) +
					", so this command is stored as " + skill.Quote(c.Name) +
					"; in Claude Code's plugin it keeps its name",
			})
		}
		taken[skill.Slug(c.Name)] = true
		folder := p.market.tree.CommandOfPlugin(c.Command, p.Dir)
		contents = append(contents, Content{Folder: folder, Listed: c.listed, place: place})
	}
	return contents
}
