package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/lazy"
	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// banner finds an envelope around a text.
var banner = lazy.Regexp(`\A\s*=== BEGIN SKILL \w+ |=== END SKILL \w+ ===\s*\z`)

func (t *tools) save(ctx context.Context, in arguments) (mcp.Content, error) {
	return t.write(ctx, in, access.IfNeeded)
}

// write saves or proposes a SKILL.md.
func (t *tools) write(ctx context.Context, in arguments, review access.Review) (mcp.Content, error) {
	if banner().MatchString(in.Markdown) {
		return nil, skill.Errorf(skill.Invalid,
			"the markdown has a BEGIN or END banner; send only the SKILL.md that lies between them")
	}
	if document, err := skillmd.Parse([]byte(in.Markdown), "any"); err == nil && document.Rendered {
		return nil, document.CheckSource()
	}
	switch {
	case skill.IsProposalID(in.Name):
		proposed, err := t.session.Fetch(ctx, in.Name, nil)
		if err != nil {
			return nil, err
		}
		return t.change(ctx, in, proposed, access.Always)
	case in.ExpectedRevision == nil && (review != access.Always || in.Name == ""):
		return t.create(ctx, in, review)
	}
	current, err := t.target(in)
	if err != nil {
		return nil, err
	}
	return t.change(ctx, in, cmp.Or(t.session.View().Newest(current.ID), current), review) // whatever is pinned
}

// create saves a text that names no skill to change. As a proposal, it is a change to any skill of its name there.
func (t *tools) create(ctx context.Context, in arguments, review access.Review) (mcp.Content, error) {
	document, err := skillmd.Parse([]byte(in.Markdown), in.Name)
	if err != nil {
		return nil, err
	}
	if in.Name != "" && catalog.SlugOf(in.Name) != document.Slug() {
		return nil, skill.Errorf(skill.Invalid, "to change or rename %s, also give expected_revision",
			skill.Quote(in.Name))
	}
	if err := t.checkPlaceIsMeant(in, document, review); err != nil {
		return nil, err
	}
	if namesake := t.proposedOver(in, document, review); namesake != nil {
		return t.change(ctx, in, namesake, access.Always)
	}
	result, err := t.session.Submit(ctx, registry.Change{
		Action: skill.Created, Target: registry.Target{Private: in.Private, Collection: in.Collection},
		Edit: replaceWith(document), Review: review, Note: in.Note,
	})
	return report(result, document, nil), err
}

// checkPlaceIsMeant keeps a save that names no place from going to the commons where the agent means its project.
func (t *tools) checkPlaceIsMeant(in arguments, document *skillmd.Document, review access.Review) error {
	if in.Collection != "" || in.Private || review == access.Always {
		return nil
	}
	view := t.session.View()
	if e, err := view.BySlug(document.Slug()); err == nil && e.Collection != "" {
		return skill.Errorf(skill.Conflict,
			"%q has that name here, so nothing was saved; give expected_revision to change it, or collection to make another",
			e.QualifiedName())
	}
	if !slices.Contains(view.Locations(), skill.Location{}) {
		return skill.Errorf(skill.Invalid,
			"this project does not use the commons, so nothing was saved; give collection, or private")
	}
	return nil
}

// proposedOver returns the skill that has a new text's name, if the text would be a proposal; otherwise nil.
func (t *tools) proposedOver(in arguments, document *skillmd.Document, review access.Review) *catalog.Entry {
	collection, err := t.session.View().Collections().Named(cmp.Or(in.Collection, skill.CommonsName))
	if err != nil || in.Private {
		return nil
	}
	if route, _ := t.session.Route(collection.Location(), review); route != access.Propose {
		return nil
	}
	return t.session.View().Holding(collection.Location(), document.Slug())
}

// replaceWith puts a parsed SKILL.md in the place of a skill's, and keeps its files.
func replaceWith(document *skillmd.Document) registry.Edit {
	return registry.Edit{Markdown: new(string(skillmd.Format(&document.Content)))}
}

// change saves over a skill. An agent often has only the delivered text,
// so what that lacks is kept unless exact is set.
func (t *tools) change(
	ctx context.Context, in arguments, current *catalog.Entry, review access.Review,
) (mcp.Content, error) {
	if in.Private && current.Layer() != skill.Private {
		return nil, skill.Errorf(skill.Conflict, "%q is in %s; leave out expected_revision to save a private copy",
			current.Name, current.Where())
	}
	if in.Collection != "" && (current.Owner != "" || catalog.SlugOf(in.Collection) != current.Collection.Name()) {
		return nil, skill.Errorf(skill.Conflict, "%q is in %s; give its name as COLLECTION:NAME to change another",
			current.Name, current.Where())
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
	change := registry.Change{
		ID: current.ID, Action: skill.Updated, Edit: replaceWith(document), Review: review, Note: in.Note,
	}
	if skill.IsProposalID(current.ID) { // its version stands for a revision
		change.Expected = in.ExpectedRevision
	} else {
		change.Base = in.ExpectedRevision
	}
	result, err := t.session.Submit(ctx, change)
	return report(result, document, lost), err
}

// target finds the skill to change. Without a name, that is the one that the text names,
// unless the text was taken from another.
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
		document.Name = skill.RefIn(in.Collection, document.Name).String()
	}
	named, err := view.Find(document.Name)
	if err != nil {
		return nil, skill.Errorf(skill.NotFound, "%s; to rename a skill, give its present name as name",
			skill.AsError(err).Message)
	}
	source := view.Original(&document.Content, *in.ExpectedRevision, named)
	if source != nil {
		return nil, skill.Errorf(skill.Conflict,
			"the text is named %q but looks like that of %q, so nothing was saved; say which to change with name",
			named.Name, source.Name)
	}
	return named, nil
}

// report says what became of a SKILL.md. It is nil after an error, which leaves no result.
func report(saved *registry.Result, document *skillmd.Document, lostMarkers []string) mcp.Content {
	if saved == nil {
		return nil
	}
	if saved.Proposal != nil {
		return describeProposed(saved.Proposal)
	}
	lines := fmt.Sprintf("Saved %q in the %s layer, at revision %d.", saved.Skill.QualifiedName(), saved.Skill.Layer(),
		saved.Skill.Number)
	if saved.Merged {
		lines += " What others had saved meanwhile is merged in."
	}
	for _, id := range lostMarkers {
		lines += fmt.Sprintf(
			"\nWarning, the line <!-- rule: %s --> is gone. If that was not meant, get the revision before with source, and put it back.",
			id,
		)
	}
	for _, finding := range document.Lint(saved.Skill.Files) {
		lines += "\nWarning, " + finding.Error()
	}
	return text("%s%s", lines, dependentsNote(saved))
}
