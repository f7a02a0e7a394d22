// Package harness connects coding agents to a registry: skills as native
// folders, the hook that tells an agent about them, and the install of both.
package harness

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// folderOf returns the folder of a fetched skill, with the SKILL.md that write makes of it.
// The server is not trusted with paths: they are checked again here.
func folderOf(ctx context.Context, c *client.Client, s *client.Skill, write func(skill.Content) []byte) (*folder, error) {
	content, err := s.Content()
	if err != nil {
		return nil, err
	}
	if err := content.Validate(); err != nil {
		return nil, err
	}
	f := &folder{name: skill.FolderName(s.Name), fetch: func(file skill.File) ([]byte, error) {
		response, err := client.GetFile(ctx, c, s.Id, file.Path, nil)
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
