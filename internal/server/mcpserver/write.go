package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// banner finds an envelope around a text.
var banner = lazy.Regexp(`\A\s*=== BEGIN SKILL \w+ |=== END SKILL \w+ ===\s*\z`)

func (t *tools) save(ctx context.Context, in arguments) (mcp.Content, error) {
	return t.write(ctx, in, false)
}

// write saves a SKILL.md. It makes a proposal if asked to, or if the collection has review.
func (t *tools) write(ctx context.Context, in arguments, propose bool) (mcp.Content, error) {
	if banner().MatchString(in.Markdown) {
		return nil, skill.Errorf(skill.Invalid, "the markdown has a BEGIN or END banner; send only the SKILL.md that lies between them")
	}
	if document, err := skillmd.Parse([]byte(in.Markdown), "any"); err == nil && document.Rendered {
		return nil, document.CheckSource()
	}
	if skill.IsProposalID(in.Name) {
		return proposed(t.session.UpdateProposal(ctx, in.Name, &in.Markdown, unlessEmpty(in.Note)))
	}
	if in.ExpectedRevision != nil || propose && in.Name != "" {
		current, err := t.target(in)
		if err != nil {
			return nil, err
		}
		return t.change(ctx, in, cmp.Or(t.session.View().Newest(current.ID), current), propose) // whatever is pinned
	}
	document, err := skillmd.Parse([]byte(in.Markdown), in.Name)
	if err != nil {
		return nil, err
	}
	if in.Name != "" && catalog.SlugOf(in.Name) != document.Slug() {
		return nil, skill.Errorf(skill.Invalid, "to change or rename %s, also give expected_revision", skill.Quote(in.Name))
	}
	if e, err := t.session.View().BySlug(document.Slug()); err == nil && e.Collection != "" && in.Collection == "" && !in.Private && !propose {
		return nil, skill.Errorf(skill.Conflict, "%q has that name here, so nothing was saved; give expected_revision to change it, or collection to make another", e.QualifiedName())
	}
	if c, err := t.session.View().Collection(cmp.Or(in.Collection, skill.CommonsName)); err == nil && c.Review && !in.Private || propose {
		return t.proposeNew(ctx, in, document)
	}
	if !in.Private && in.Collection == "" && !slices.Contains(t.session.View().Locations(), skill.Location{}) {
		return nil, skill.Errorf(skill.Invalid, "this project does not use the commons, so nothing was saved; give collection, or private")
	}
	saved, err := t.session.CreateSkill(ctx, registry.Target{Private: in.Private, Collection: in.Collection}, document.Content)
	if err != nil {
		return nil, err
	}
	return report(saved, document, nil), nil
}

// change saves over a skill. An agent often has only the delivered text, so what that lacks is kept unless exact is set.
func (t *tools) change(ctx context.Context, in arguments, current *catalog.Entry, propose bool) (mcp.Content, error) {
	if in.Private && current.Layer() != skill.Private {
		return nil, skill.Errorf(skill.Conflict, "%q is in %s; leave out expected_revision to save a private copy", current.Name, current.Where())
	}
	if in.Collection != "" && (current.Owner != "" || catalog.SlugOf(in.Collection) != current.Collection.Name()) {
		return nil, skill.Errorf(skill.Conflict, "%q is in %s; give its name as COLLECTION:NAME to change another", current.Name, current.Where())
	}
	stored := current.Content()
	if in.Exact {
		stored = &skill.Content{Name: current.Name}
	}
	document, err := skillmd.ParseOver([]byte(in.Markdown), stored)
	if err != nil {
		return nil, err
	}
	var lost []string
	document.Body, lost = skill.RestoreMarkers(document.Body, stored.Body, current.Rules)
	document.KeepFiles(current.Content())
	if propose || current.Owner == "" && t.session.View().CollectionAt(current.Location).Review {
		return proposed(t.session.ProposeEdit(ctx, current.ID, in.ExpectedRevision, string(skillmd.Format(&document.Content)), in.Note))
	}
	saved, err := t.session.UpdateSkill(ctx, current.ID, in.ExpectedRevision, func(c *skill.Content) { *c = document.Content })
	if err != nil {
		return nil, err
	}
	return report(saved, document, lost), nil
}

// target finds the skill to change. Without a name, that is the one that the text names, unless the text was taken from another.
func (t *tools) target(in arguments) (*catalog.Entry, error) {
	view := t.session.View()
	if in.Name != "" {
		return view.Find(in.Name)
	}
	document, err := skillmd.Parse([]byte(in.Markdown), "")
	if err != nil {
		return nil, err
	}
	if in.Collection != "" {
		document.Name = in.Collection + ":" + document.Name
	}
	named, err := view.Find(document.Name)
	if err != nil {
		return nil, skill.Errorf(skill.NotFound, "%s; to rename a skill, give its present name as name", skill.AsError(err).Message)
	}
	source := view.Original(&document.Content, *in.ExpectedRevision, named)
	if source != nil {
		return nil, skill.Errorf(skill.Conflict, "the text is named %q but looks like that of %q, so nothing was saved; say which to change with name", named.Name, source.Name)
	}
	return named, nil
}

func report(saved *registry.Saved, document *skillmd.Document, lostMarkers []string) mcp.Content {
	lines := fmt.Sprintf("Saved %q in the %s layer, at revision %d.", saved.Skill.QualifiedName(), saved.Skill.Layer(), saved.Skill.Number)
	for _, id := range lostMarkers {
		lines += fmt.Sprintf("\nWarning, the line <!-- rule: %s --> is gone. If that was not meant, get the revision before with source, and put it back.", id)
	}
	for _, finding := range document.Lint(saved.Skill.Files) {
		lines += "\nWarning, " + finding.Error()
	}
	return text("%s%s", lines, dependentsNote(saved))
}

func (t *tools) archive(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := t.session.View().Find(in.Name)
	if err != nil {
		return nil, err
	}
	saved, err := t.session.ArchiveSkill(ctx, e.ID)
	if err != nil {
		return nil, err
	}
	return text("Archived %q.%s", e.QualifiedName(), dependentsNote(saved)), nil
}

func (t *tools) delete(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := t.session.View().Find(in.Name)
	if err != nil {
		return nil, err
	}
	saved, err := t.session.DeleteSkill(ctx, e.ID, nil)
	if err != nil {
		return nil, err
	}
	return text("Deleted %q. Its history stays.%s", e.QualifiedName(), dependentsNote(saved)), nil
}
