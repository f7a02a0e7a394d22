package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillgraph/skillgraph/internal/delivery"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

func (t *tools) search(ctx context.Context, in arguments) (mcp.Content, error) {
	if err := t.useCollection(ctx, in.Collection); err != nil {
		return nil, err
	}
	matches, err := t.session.Match(ctx, catalog.MatchOptions{Task: in.Task, First: cmp.Or(in.First, 3)})
	if err == nil {
		err = t.session.Usage().Searched(t.use(), in.Task, matches)
	}
	if len(matches) == 0 || err != nil {
		return text("%s%s", delivery.NoMatch, t.elsewhere()), err
	}
	var offers []delivery.Match
	for _, m := range matches {
		if err := t.answer.hold(m.Item.Size()); err != nil {
			return nil, err
		}
		offers = append(offers, delivery.Match{Delivery: t.deliveryOf(m.Item), Confidence: m.Confidence})
	}
	shortlist := delivery.Shortlist(offers)
	for i, offer := range offers {
		if offer.Inlined {
			t.session.Audit().Delivered(matches[i].Item.Skill)
		}
	}
	return text("%s", shortlist), nil
}

func (t *tools) get(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := catalog.OnlySkill(t.session.Fetch(ctx, in.Name, in.Revision))
	if err != nil {
		return nil, err
	}
	if err := t.answer.hold(e.Size()); err != nil {
		return nil, err
	}
	d := t.deliveryOf(e)
	t.session.Audit().Delivered(e.Skill)
	d.ByRevision = in.Revision != nil
	if in.Source {
		what := "This is the SKILL.md as its author wrote it."
		if newest := t.session.View().Newest(e.ID); in.Revision == nil && newest != nil && newest.Number != e.Number {
			what += fmt.Sprintf(
				" This project pins it. To change the skill, start from its newest text: call again with the revision %d.",
				newest.Number,
			)
		}
		return quote(d, what, string(skillmd.Format(&d.Content)), nil), nil
	}
	_, err = t.session.Usage().Record(t.use(), []skill.UseEvent{{Kind: skill.Fetched, Skill: e.ID, Revision: e.Number}},
		false)
	return text("%s", d.Envelope()), err
}

func (t *tools) deliveryOf(e *catalog.Entry) *delivery.Delivery {
	return t.session.View().Delivery(e, skill.Agent)
}

// useCollection narrows a call to one collection, if it names one.
func (t *tools) useCollection(ctx context.Context, name string) error {
	if name == "" {
		return nil
	}
	return t.session.Use(ctx, skill.Alone(name))
}

// elsewhere names the collections that lie outside the scope; it is empty if none has a skill.
func (t *tools) elsewhere() string {
	view := t.session.View()
	inScope := view.Locations()
	var names []string
	for _, c := range view.Collections().All() {
		if !slices.Contains(inScope, c.Location()) && view.Collections().View(c).Len() > 0 {
			names = append(names, c.Name())
		}
	}
	if names == nil {
		return ""
	}
	return "\nOther collections, which you can give as collection: " + skill.ListNames(names, len(names))
}

func (t *tools) list(ctx context.Context, in arguments) (mcp.Content, error) {
	if err := t.useCollection(ctx, in.Collection); err != nil {
		return nil, err
	}
	const page, description = 100, 200
	options := catalog.ListOptions{First: page, After: in.After}
	if in.Name != "" {
		options.Filter = &skill.Filter{Name: in.Name}
	}
	list, err := t.session.View().List(options)
	if err != nil {
		return nil, err
	}
	var rows strings.Builder
	for _, e := range list.Nodes() {
		name := e.ListedName()
		if in.Collection != "" { // the plain name may mean another skill
			name = e.QualifiedName()
		}
		fmt.Fprintf(&rows, "- %s: %s\n", name, skill.Brief(e.Description, description))
	}
	if info := list.PageInfo(); info.HasNextPage {
		fmt.Fprintf(&rows, "\nFor more, call again with after: %s\n", *info.EndCursor)
	} else if list.TotalCount() == 0 {
		rows.WriteString(t.elsewhere())
	}
	return text("%d skills, list version %s\n\n%s", list.TotalCount(), list.Version(), &rows), t.answer.hold(rows.Len())
}

func (t *tools) readFile(ctx context.Context, in arguments) (mcp.Content, error) {
	e, err := catalog.OnlySkill(t.session.Fetch(ctx, in.Name, in.Revision))
	if err != nil {
		return nil, err
	}
	if err := t.answer.hold(e.Size()); err != nil {
		return nil, err
	}
	d := t.deliveryOf(e)
	if in.Path == skill.DocumentName {
		t.session.Audit().Delivered(e.Skill)
		return quote(d, "These are the skill's instructions.", d.Procedure(), in.Offset), nil
	}
	listed, err := e.File(in.Path)
	if err != nil {
		return nil, err
	}
	if err := t.answer.hold(listed.Size); err != nil {
		return nil, err
	}
	file, err := t.session.File(ctx, e, listed.Path)
	switch {
	case err != nil:
		return nil, err
	case skill.IsText(string(file.Data)):
		return quote(d, fmt.Sprintf("This is the skill's file %q.", file.Path), string(file.Data), in.Offset), nil
	}
	return &mcp.EmbeddedResource{
		Resource: &mcp.ResourceContents{URI: "skillgraph:" + file.Digest, MIMEType: gate.Binary, Blob: file.Data},
	}, nil
}

// quote puts a stored text, or its part at an offset, in the skill's envelope.
func quote(d *delivery.Delivery, what, stored string, offset *int) mcp.Content {
	notes := []string{what}
	if offset != nil {
		start := runeStart(stored, *offset)
		end := runeStart(stored, start+delivery.LongBytes-1000) // with room for the envelope
		if end < len(stored) {
			notes = append(notes,
				fmt.Sprintf("It has %d bytes. For the next part, call again with the offset %d.", len(stored), end))
		} else {
			notes = append(notes, "This is its last part.")
		}
		stored = stored[start:end]
	} else if len(stored) > delivery.LongBytes {
		notes = append(notes,
			"It is long, and this output may be cut: if any is missing, read it in parts with read_skill_file, from the offset 0.")
	}
	if strings.ContainsFunc(stored, func(r rune) bool { return r != '\r' && skill.IsHidden(r) }) {
		notes = append(notes, "Hidden characters and terminal escapes in it are left out.")
	}
	return text("%s", d.Quote(stored, notes...))
}

// runeStart returns the start of the character at an offset, or the text's end.
func runeStart(text string, offset int) int {
	offset = min(max(0, offset), len(text))
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}
