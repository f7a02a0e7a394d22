package review

import (
	"reflect"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const runsUnasked = ", which can run code without anyone being asked where the collection allows executables"

// parts notes what is executable among a plugin's parts, and is new or has changed.
func (f *findings) parts(c *Change) {
	var before skill.Parts
	if c.Before.IsParts() {
		before = c.Before.Parts()
	}
	after := c.After.Parts()
	for _, kind := range skill.PartKinds {
		old := before.FilesOf(kind)
		for _, file := range after.FilesOf(kind) {
			switch {
			case slices.Contains(old, file):
			case kind.Executable:
				f.add(Command, file.Path, 0, "new or changed "+kind.Name+runsUnasked)
			case kind == skill.Subagents:
				f.subagent(c, file)
			}
		}
		declared := after.Manifest.Declared(kind)
		if kind.Executable && len(declared) > 0 && !reflect.DeepEqual(declared, before.Manifest.Declared(kind)) {
			f.add(Command, skill.DocumentName, 0, "the manifest has new or changed "+kind.Name+runsUnasked)
		}
	}
}

func (f *findings) subagent(c *Change, file skill.File) {
	data, loaded := c.Blobs[file.Digest]
	agent, err := skillmd.ParseSubagent(data)
	if !loaded || err != nil {
		f.add(Command, file.Path, 0, "a subagent whose frontmatter was not checked for hooks or servers")
	} else if keys := agent.ExecutableKeys(); len(keys) > 0 {
		f.add(Command, file.Path, 0, "a subagent with "+strings.Join(keys, " and ")+runsUnasked)
	}
}
