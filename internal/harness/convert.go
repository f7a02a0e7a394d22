// Package harness connects coding agents to a registry: skills as native
// folders, the hook that tells an agent about them, and the install of both.
package harness

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Delivery is a fetched skill as the audience that it was fetched for reads it.
func Delivery(s *client.Skill, audience skill.Audience) *skill.Delivery {
	d := &skill.Delivery{
		Name: s.Name, Description: s.Description, Audience: audience, Instructions: s.Instructions, Files: filesOf(s),
		Origin: skill.Origin(s.Provenance.Origin), Layer: skill.Layer(s.Provenance.Layer),
		Author: s.Provenance.Author, Revision: s.Provenance.Revision, Archived: s.Archived,
	}
	for _, c := range s.ToolCommands {
		d.Commands = append(d.Commands, skill.ToolCommand(c))
	}
	for _, schema := range s.Schemas {
		d.Schemas = append(d.Schemas, skill.EntitySchema{Name: schema.Name, Description: schema.Description, Definition: skill.JSON(schema.Definition)})
	}
	return d
}

func contentOf(s *client.Skill) skill.Content {
	return skill.Content{
		Name: s.Name, Description: s.Description, NotFor: orZero(s.NotFor), Body: s.Body, ToolWhitelist: s.ToolWhitelist,
		UserFacing: s.UserFacing, UserOnly: s.UserOnly, Slash: orZero(s.Slash), AppliesTo: s.AppliesTo,
		Frontmatter: skill.JSON(orZero[json.RawMessage](s.Frontmatter)), Files: filesOf(s),
	}
}

func filesOf(s *client.Skill) (files []skill.File) {
	for _, f := range s.Files {
		files = append(files, skill.File{Path: f.Path, Digest: f.Digest, Size: f.Size, Executable: f.Executable})
	}
	return files
}

func orZero[T any](value *T) (zero T) {
	if value == nil {
		return zero
	}
	return *value
}

// folderOf returns the folder of a fetched skill, with the SKILL.md that write makes of it.
// The server is not trusted with paths: they are checked again here.
func folderOf(ctx context.Context, c *client.Client, s *client.Skill, write func(skill.Content) []byte) (*folder, error) {
	content := contentOf(s)
	if err := content.Validate(); err != nil {
		return nil, err
	}
	f := &folder{name: skill.FolderName(s.Name), fetch: func(file skill.File) ([]byte, error) {
		response, err := client.GetFile(ctx, c, s.Id, file.Path)
		if client.HasCode(err, skill.NotFound) || err == nil && skill.Digest(response.SkillFile.Data) != file.Digest {
			// With this code, a watch tries again.
			return nil, &client.Error{Code: string(skill.Unavailable), Message: file.Path + " changed in the registry while it was fetched"}
		} else if err != nil {
			return nil, err
		}
		return response.SkillFile.Data, nil
	}}
	// A bundled file must not pass for the folder's record, or stand in its way.
	f.Files = slices.DeleteFunc(slices.Clone(content.Files), func(f skill.File) bool { return strings.HasPrefix(strings.ToLower(f.Path), ownPrefix) })
	f.Attach(skill.DocumentName, write(content), false)
	return f, nil
}
