package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/mcpext"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const (
	skillsPage = 100
	// A page ends early once it has rendered this much.
	skillsPageBytes = 4 << 20
	// A host need not load a skill with more files than this, counting SKILL.md.
	hostFiles = 512
	markdown  = "text/markdown"
)

func (t *tools) addSkills(server *mcp.Server) error {
	list := func(_ context.Context, _ *mcp.ServerSession, params *mcpext.ListParams) (*mcpext.ListResult, error) {
		result, err := t.listSkills(params)
		return result, t.protocolError(err)
	}
	get := func(_ context.Context, _ *mcp.ServerSession, params *mcpext.GetParams) (*mcpext.GetResult, error) {
		result, err := t.getSkill(params)
		return result, t.protocolError(err)
	}
	return errors.Join(mcp.AddReceivingCustomMethod(server, mcpext.ListMethod, list),
		mcp.AddReceivingCustomMethod(server, mcpext.GetMethod, get))
}

// resources answers for skills' files itself, so that a request does not have to register them.
func (t *tools) resources(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
		switch r := request.(type) {
		case *mcp.ReadResourceRequest:
			result, err = t.readResource(r.Params.URI)
		case *mcp.ListResourcesRequest:
			result, err = t.listResources(r.Params)
		default:
			return next(ctx, method, request)
		}
		return result, t.protocolError(err)
	}
}

func (t *tools) protocolError(err error) error {
	if err == nil {
		return nil
	}
	t.gate.LogCause(t.r, err)
	e := skill.AsError(err)
	if e.Code == skill.NotFound || e.Code == skill.Invalid || e.Code == skill.Recalled {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: e.Message}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: e.Message}
}

// page returns some of the skills that a host can be offered.
// User-only ones are left out, since it may show all to its model.
func (t *tools) page(cursor string) (entries []*catalog.Entry, next string, _ error) {
	view := t.session.View()
	list, err := view.List(catalog.ListOptions{First: skillsPage, After: cursor, MaxBytes: skillsPageBytes})
	if err != nil {
		return nil, "", err
	}
	for _, e := range list.Nodes() {
		if len(e.Files) < hostFiles && view.HoldsFolder(e) {
			entries = append(entries, e)
		}
	}
	if info := list.PageInfo(); info.HasNextPage {
		next = *info.EndCursor
	}
	return entries, next, nil
}

func (t *tools) listSkills(params *mcpext.ListParams) (*mcpext.ListResult, error) {
	entries, next, err := t.page(cmp.Or(params, &mcpext.ListParams{}).Cursor)
	if err != nil {
		return nil, err
	}
	result := &mcpext.ListResult{
		Result: mcpext.Complete(), Skills: make([]mcpext.Skill, len(entries)), NextCursor: next,
	}
	for i, e := range entries {
		if result.Skills[i], err = t.manifest(e, readingOf(e)); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (t *tools) listResources(params *mcp.ListResourcesParams) (mcp.Result, error) {
	entries, next, err := t.page(cmp.Or(params, &mcp.ListResourcesParams{}).Cursor)
	result := &mcp.ListResourcesResult{
		Cacheable: mcpext.Complete().Cacheable, Resources: []*mcp.Resource{}, NextCursor: next,
	}
	const description = 1024
	for _, e := range entries {
		result.Resources = append(result.Resources, &mcp.Resource{
			URI: readingOf(e).URI(skill.DocumentName), Name: e.FolderName(),
			Description: skill.Brief(e.Description, description), MIMEType: markdown,
		})
	}
	return result, errors.Join(err, t.answer.hold(len(entries)*description))
}

func readingOf(e *catalog.Entry) mcpext.Reading {
	if e.Collection == "" {
		return mcpext.Reading{Folder: e.FolderName()}
	}
	return mcpext.Reading{Collection: e.Collection.Name(), Folder: e.FolderName()}
}

func (t *tools) manifest(e *catalog.Entry, at mcpext.Reading) (mcpext.Skill, error) {
	const fileBytes = 400
	if err := t.answer.hold(e.Size() + fileBytes*len(e.Files)); err != nil {
		return mcpext.Skill{}, err
	}
	d := t.deliveryOf(e)
	files, err := d.FolderFiles(delivery.Anywhere, registry.Loader(t.r.Context(), t.session))
	if err != nil {
		return mcpext.Skill{}, err
	}
	_, frontmatter := d.Document(delivery.Anywhere)
	s := mcpext.Skill{URI: at.URI(skill.DocumentName), Frontmatter: frontmatter}
	for _, f := range files {
		s.Resources = append(s.Resources, mcpext.Resource{URI: at.URI(f.Path), Digest: f.Digest, Size: f.Size})
	}
	return s, nil
}

func (t *tools) resolve(uri string) (*catalog.Entry, mcpext.Reading, error) {
	for _, r := range mcpext.Readings(uri) {
		if e := t.session.View().FolderHolder(r.Ref(), r.Folder); e != nil {
			return e, r, nil
		}
		if _, err := t.session.View().WithoutHints().Find(r.Ref()); skill.Is(err, skill.Recalled) {
			return nil, r, err
		}
	}
	return nil, mcpext.Reading{}, skill.Errorf(skill.NotFound, "no skill has the URI %s", skill.Quote(uri))
}

func (t *tools) getSkill(params *mcpext.GetParams) (*mcpext.GetResult, error) {
	e, at, err := t.resolve(cmp.Or(params, &mcpext.GetParams{}).URI)
	if err != nil {
		return nil, err
	} else if at.Path != skill.DocumentName {
		return nil, skill.Errorf(skill.Invalid, "a skill's URI is that of its SKILL.md")
	}
	s, err := t.manifest(e, at)
	return &mcpext.GetResult{Result: mcpext.Complete(), Skill: s}, err
}

func (t *tools) readResource(uri string) (mcp.Result, error) {
	e, at, err := t.resolve(uri)
	if err != nil {
		return nil, err
	}
	data, err := t.bytesOf(e, at.Path)
	if err != nil {
		return nil, err
	}
	contents := &mcp.ResourceContents{URI: uri, MIMEType: "text/plain", Text: string(data)}
	if len(data) == 0 || !skill.IsText(contents.Text) {
		contents = &mcp.ResourceContents{URI: uri, MIMEType: gate.Binary, Blob: append([]byte{}, data...)}
	} else if strings.HasSuffix(at.Path, ".md") {
		contents.MIMEType = markdown
	}
	return &mcp.ReadResourceResult{
		Cacheable: mcpext.Complete().Cacheable, Contents: []*mcp.ResourceContents{contents},
	}, nil
}

// bytesOf returns one of the files that the skill's manifest lists.
func (t *tools) bytesOf(e *catalog.Entry, path string) ([]byte, error) {
	load := registry.Loader(t.r.Context(), t.session)
	files, err := t.deliveryOf(e).FolderFiles(delivery.Anywhere, load)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(files, func(f delivery.File) bool { return f.Path == path })
	if at < 0 {
		return nil, skill.Errorf(skill.NotFound, "the skill %q has no file %s", e.Name, skill.Quote(path))
	}
	if err := t.answer.hold(files[at].Size); err != nil {
		return nil, err
	}
	if err := load(files[at : at+1]); err != nil {
		return nil, err
	}
	t.session.Audit().Delivered(e.Skill)
	if path == skill.DocumentName {
		fetch := skill.UseEvent{Kind: skill.Fetched, Skill: e.ID, Revision: e.Number}
		_, err = t.session.Usage().Record(t.use(), []skill.UseEvent{fetch}, false)
	}
	return files[at].Data, err
}
