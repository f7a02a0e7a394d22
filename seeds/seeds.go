// Package seeds embeds the built-in skills, tools, rules and schemas.
package seeds

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Generation must rise with every change to a file here, or databases that
// are already seeded will not follow. A test holds the two together.
const Generation = 6

//go:embed skills tools *.yaml
var files embed.FS

// Load returns the built-ins.
func Load() (skill.Seeds, error) {
	seeds := skill.Seeds{Generation: Generation}
	err := each("skills/*/SKILL.md", func(name string, data []byte) error {
		document, err := skillmd.Parse(data, path.Base(path.Dir(name)))
		if err == nil {
			seeds.Skills = append(seeds.Skills, document.Content)
		}
		return err
	})
	if err != nil {
		return seeds, err
	}
	err = each("tools/*.yaml", func(_ string, data []byte) error { return appendTools(&seeds.Tools, data) })
	if err != nil {
		return seeds, err
	}
	err = each("rules.yaml", func(_ string, data []byte) error { return decode(data, &seeds.Rules) })
	if err != nil {
		return seeds, err
	}
	err = each("schemas.yaml", func(_ string, data []byte) error { return decode(data, &seeds.Schemas) })
	return seeds, err
}

// OwnTools returns Skillgraph's own tools, which MCP serves.
func OwnTools() ([]skill.Tool, error) {
	var tools []skill.Tool
	err := each("tools/skillgraph.yaml", func(_ string, data []byte) error { return appendTools(&tools, data) })
	return tools, err
}

func each(pattern string, read func(name string, data []byte) error) error {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return err
	}
	for _, name := range names {
		data, err := files.ReadFile(name)
		if err == nil {
			err = read(name, data)
		}
		if err != nil {
			return fmt.Errorf("built-in %s: %w", name, err)
		}
	}
	return nil
}

func appendTools(to *[]skill.Tool, data []byte) error {
	tools, err := skillmd.ParseTools(data)
	for _, tool := range tools {
		tool.Normalize()
		*to = append(*to, tool)
	}
	return err
}

func decode(data []byte, into any) error {
	value, err := skillmd.ParseValue(data)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(value), into)
}
