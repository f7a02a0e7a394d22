// Package mirror keeps skills as folders on disk: the cache behind get, sync's native folders, and exports.
package mirror

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// contentOf returns what can be written of a fetched skill on this system.
// The server is not trusted with paths: they are checked again here.
func contentOf(s *client.Skill) (skill.Content, error) {
	content, err := s.Content()
	if err != nil {
		return content, err
	}
	if err := content.Validate(); err != nil {
		return content, err
	}
	content.Files = slices.DeleteFunc(content.Files, func(f skill.File) bool {
		// A bundled file must not pass for a record, or stand in its way.
		return strings.Contains("/"+strings.ToLower(f.Path), "/"+skillmd.WorkingPrefix) || runtime.GOOS == "windows" && skill.WindowsRefuses(f.Path)
	})
	return content, nil
}

// leftOut remarks on the files that this system cannot write; it is empty if there are none.
func leftOut(s *client.Skill) string {
	var names []string
	for _, f := range s.Files {
		if runtime.GOOS == "windows" && skill.WindowsRefuses(f.Path) {
			names = append(names, f.Path)
		}
	}
	if names == nil {
		return ""
	}
	return "Windows cannot write " + skill.ListNames(names, len(names)) + "; read it with `skillgraph file`"
}

// download gets some of a fetched skill's files in one request, and returns their bytes by digest.
func download(ctx context.Context, c *client.Client, s *client.Skill, files []skill.File) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	if len(files) == 0 {
		return blobs, nil
	}
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	response, err := client.GetFiles(ctx, c, s.Id, paths, s.Provenance.Revision)
	if err != nil {
		return nil, err
	}
	for i, f := range files {
		if i >= len(response.SkillFiles) || skill.Digest(response.SkillFiles[i].Data) != f.Digest {
			// With this code, a watch tries again.
			return nil, &client.Error{Code: string(skill.Unavailable), Message: f.Path + " changed in the registry or on its way here; try again"}
		}
		blobs[f.Digest] = response.SkillFiles[i].Data
	}
	return blobs, nil
}

// folderOf returns the folder of a fetched skill, with the SKILL.md that write makes of it.
func folderOf(ctx context.Context, c *client.Client, s *client.Skill, write func(skill.Content) []byte) (*folder, error) {
	content, err := contentOf(s)
	if err != nil {
		return nil, err
	}
	f := &folder{name: skill.FolderName(s.Name), fetch: func(files []skill.File) (map[string][]byte, error) { return download(ctx, c, s, files) }}
	f.Files = slices.Clone(content.Files)
	f.Attach(skill.DocumentName, write(content), false)
	return f, nil
}
