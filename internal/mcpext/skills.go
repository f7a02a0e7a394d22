// Package mcpext is what the server and the stdio bridge both need of MCP beyond its SDK:
// the skills extension (SEP-2640), and prompts that take a whole line of input.
package mcpext

import (
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The extension's name and its methods.
const (
	Skills     = "io.modelcontextprotocol/skills"
	ListMethod = "skills/list"
	GetMethod  = "skills/get"
)

// ListParams asks for a page of skills.
type ListParams struct {
	mcp.ParamsBase
	Cursor string `json:"cursor,omitempty"`
}

// GetParams asks for the skill whose SKILL.md has a URI.
type GetParams struct {
	mcp.ParamsBase
	URI string `json:"uri"`
}

// Result is what both methods' results have.
type Result struct {
	mcp.ResultBase
	mcp.Cacheable
	ResultType string `json:"resultType"`
}

// Complete is a result that is the caller's alone, and stale at once.
func Complete() Result {
	return Result{ResultType: "complete", Cacheable: mcp.Cacheable{CacheScope: "private"}}
}

// ListResult is a page of skills.
type ListResult struct {
	Result
	Skills     []Skill `json:"skills"`
	NextCursor string  `json:"nextCursor,omitempty"`
}

// GetResult is one skill.
type GetResult struct {
	Result
	Skill Skill `json:"skill"`
}

// Skill is a manifest, against which a host checks each file that it reads.
type Skill struct {
	URI         string         `json:"uri"`
	Frontmatter map[string]any `json:"frontmatter"`
	Resources   []Resource     `json:"resources"`
}

// Resource is one file of a skill.
type Resource struct {
	URI    string `json:"uri"`
	Digest string `json:"digest"`
	Size   int    `json:"size"`
}

// A Reading is a skill and a path that a URI can mean. The collection may be empty.
type Reading struct{ Collection, Folder, Path string }

// URI names a file of the skill.
func (r Reading) URI(path string) string {
	host, rest, _ := strings.Cut(strings.TrimPrefix(r.Collection+"/"+r.Folder+"/"+path, "/"), "/")
	return (&url.URL{Scheme: "skill", Host: host, Path: "/" + rest}).String()
}

// Ref is the name that finds the skill.
func (r Reading) Ref() string { return strings.TrimPrefix(r.Collection+":"+r.Folder, ":") }

// Readings returns what a URI can mean, the one with a collection first.
func Readings(uri string) (readings []Reading) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "skill" || u.Host == "" {
		return nil
	}
	rest := strings.TrimPrefix(u.Path, "/")
	if folder, path, ok := strings.Cut(rest, "/"); ok {
		readings = append(readings, Reading{u.Host, folder, path})
	}
	return append(readings, Reading{"", u.Host, rest})
}
