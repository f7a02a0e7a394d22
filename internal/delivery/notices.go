package delivery

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A form is a set of the ways in which a skill is delivered.
type form int

const (
	// fetched is the envelope of a skill that was asked for, or that a search found.
	fetched form = 1 << iota
	// invoked is the directive that runs a slash command.
	invoked
	// offered is an item of the block that a chat turn carries.
	offered
	// quoted is the envelope around one of the skill's files, or around its source.
	quoted
	// installed is the SKILL.md of a folder that an agent loads by itself.
	installed
	// cached is a SKILL.md in the cache, where a path or a long fetch sends an agent.
	cached

	// toFollow has the forms that hand an agent the instructions as text.
	toFollow = fetched | invoked | offered
)

// notices is everything that a reader is told beside a skill, in order, with the forms that tell it.
// A notice is one line, and is empty where it does not apply.
var notices = []struct {
	forms form
	text  func(reading) string
}{
	{toFollow | quoted | cached, unapproved},
	{fetched | invoked, placeholders},
	{fetched | invoked, folderOnDisk},
	{fetched | invoked, pluginRootOnDisk},
	{fetched | invoked, mayBeCut},
	{fetched | invoked, stale},
	{fetched | invoked, notOnDisk},
	{fetched | invoked, unwritable},
	{toFollow, commandsNotRun},
	{toFollow, missingRequirements},
	{toFollow, needs},
	{toFollow | installed, missingSubagents},
	{fetched, userOnly},
	{fetched, unfilledArguments},
	{installed, pluginRootInFolder},
	{installed, pathsFromRepository},
}

// A reading is a delivery in one form.
type reading struct {
	*Delivery
	form form
	// long says that an agent may not show the whole text.
	long bool
	// dir stands for the skill's folder in an installed SKILL.md.
	dir string
}

func (r reading) notices() (lines []string) {
	if r.form != installed { // which has them before its instructions, and the others after
		lines = slices.Clone(r.Standing)
	}
	for _, n := range notices {
		if n.forms&r.form == 0 {
			continue
		}
		if line := n.text(r); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func unapproved(r reading) string {
	if !r.isProposal() {
		return ""
	}
	return "This is a proposal, and is not approved. Use it only to try it out."
}

func placeholders(r reading) string {
	if r.Folder != nil || !skill.HasPlaceholders(r.Instructions) {
		return ""
	}
	return "${CLAUDE_SKILL_DIR} and {baseDir} stand for the skill's folder, " +
		"and ${CLAUDE_PLUGIN_ROOT} for its plugin's. " + r.howToRead()
}

func folderOnDisk(r reading) string {
	if r.Folder == nil || !r.NeedsFolder() {
		return ""
	}
	return "The skill's relative paths start in its folder: " + r.Folder.Dir
}

func pluginRootOnDisk(r reading) string {
	if r.Folder == nil || !r.Folder.HasOutside {
		return ""
	}
	return "In its files, ${CLAUDE_PLUGIN_ROOT} is " + r.Folder.PluginRoot
}

func mayBeCut(r reading) string {
	const opening = "It is long, and this output may be cut: "
	switch {
	case !r.long:
		return ""
	case r.Folder != nil:
		return opening + "first read all of " + r.Folder.Dir + "/" + skill.DocumentName
	case r.Audience == skill.Agent:
		return opening + "if any is missing, read it in parts with read_skill_file, " +
			"giving the path SKILL.md and the offset 0."
	}
	return opening + "first read all of SKILL.md in the folder that `skillgraph path " + r.Ref() + "` prints."
}

func stale(r reading) string { return r.Staleness() }

// Staleness says how old a copy is that was served in an outage. It is empty for any other.
func (l Local) Staleness() string {
	if l.CheckedAt.IsZero() {
		return ""
	}
	return "The registry cannot be reached, so this is the cached copy, last checked " +
		humanize.Time(l.CheckedAt) + "."
}

func notOnDisk(r reading) string {
	switch {
	case r.Problem != nil && r.NeedsFolder():
		return "Its files could not be put on disk: " + skill.OneLine(r.Problem.Error())
	case r.Deferred && r.NeedsFolder():
		return "Its files are not on disk yet. To follow it, first " + r.howToGet()
	}
	return ""
}

func unwritable(r reading) string { return r.LeftOut() }

// LeftOut names the files that the reader's system cannot write. It is empty if there are none.
func (l Local) LeftOut() string {
	if len(l.Unwritable) == 0 {
		return ""
	}
	return "Windows cannot write " + skill.ListNames(l.Unwritable, len(l.Unwritable)) +
		"; read it with `skillgraph file`"
}

func commandsNotRun(r reading) string {
	if !skill.HasInjection(r.Instructions) {
		return ""
	}
	return "A command written as !`…`, or in a ```! block, stands for its output, and has not been run. " +
		"If a step needs the output, run it yourself as you would any command."
}

func missingRequirements(r reading) string {
	var names []string
	for _, reference := range r.References {
		if reference.Required && !reference.Found {
			names = append(names, reference.Name)
		}
	}
	if names == nil {
		return ""
	}
	return "It requires skills that the registry does not have for you: " +
		skill.OneLine(skill.ListNames(names, len(names))) + ". Tell the user if a step needs one."
}

func missingSubagents(r reading) string {
	if len(r.Subagents) == 0 {
		return ""
	}
	return "It names subagents that do not come with it: " + skill.ListNames(r.Subagents, len(r.Subagents)) +
		". Only the Claude Code plugin " + r.Collection.Name() + " has them. " +
		"If you lack one that a step needs, tell the user."
}

func userOnly(r reading) string {
	if !r.UserOnly {
		return ""
	}
	return "Only the user may start this skill. Follow it only if they asked for it by name."
}

func unfilledArguments(r reading) string {
	if !strings.Contains(r.Instructions, "$ARGUMENTS") {
		return ""
	}
	return "$ARGUMENTS stands for what the user asked for."
}

// pluginRootInFolder says where a folder of skills has what lay in the skill's plugin.
func pluginRootInFolder(r reading) string {
	isPluginsManifest := func(f skill.File) bool {
		return f.IsOutside() && strings.HasSuffix(f.Path, "/"+skill.PluginManifest)
	}
	if !slices.ContainsFunc(r.Files, isPluginsManifest) {
		return ""
	}
	layout, recorded := r.Layout()
	if !recorded {
		return ""
	}
	return "In this skill's files, CLAUDE_PLUGIN_ROOT is its subfolder " + layout.Stored(layout.PluginRoot) +
		". Set that variable for a script that reads it."
}

func pathsFromRepository(r reading) string {
	isRelative := r.dir != Anywhere && r.dir != skillDirVariable && !filepath.IsAbs(r.dir)
	if !isRelative || !skill.HasPlaceholders(r.Instructions) {
		return ""
	}
	return "Paths that begin with " + path.Dir(r.dir) + " start at the root of the git repository."
}
