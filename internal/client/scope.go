package client

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// Selection is a scope, and how to tell its owner what is wrong with it.
type Selection struct {
	Scope *skill.Scope
	// Explain says where a problem is written, and how to mend it. Warn gets each problem that is no error.
	// Either may be nil.
	Explain func(skill.ScopeProblem) string
	Warn    func(message string)
	// Lost, unless it is nil, also gets each of those that costs the scope a skill.
	Lost    func(skill.ScopeProblem)
	Project Project
}

// Project is what a manifest says beside its scope.
type Project struct {
	// Name is what its uses are counted under.
	Name string
	// Key tells it from other projects of that name.
	Key string
	// KeepPrompts says that it agrees to its prompts being kept.
	KeepPrompts bool
	// Floor is the least confidence of a match; nil for the server's.
	Floor *float64
}

// Project is that of the client's selection.
func (c *Client) Project() Project { return c.selection.Project }

// With returns a client of the same connection that has another selection.
func (c *Client) With(selection Selection) *Client {
	return &Client{connection: c.connection, selection: selection, scopeKey: selection.Scope.Key()}
}

// ScopeKey tells scopes apart. That of the default one is empty.
func (c *Client) ScopeKey() string { return c.scopeKey }

// In is With for a scope that no file holds.
func (c *Client) In(scope *skill.Scope) *Client { return c.With(Selection{Scope: scope}) }

// Adjusted returns a client whose scope is a changed copy of this one's.
func (c *Client) Adjusted(change func(*skill.Scope)) *Client {
	selection := c.selection
	selection.Scope = new(*cmp.Or(c.Scope(), &skill.Scope{}))
	change(selection.Scope)
	return c.With(selection)
}

// Unpinned returns a client that sees the newest revisions.
func (c *Client) Unpinned() *Client {
	return c.Adjusted(func(s *skill.Scope) { s.Pins, s.Locked = nil, false })
}

// Shared returns a client that does not see the caller's private skills, and so sees what those hide.
func (c *Client) Shared() *Client { return c.Adjusted(func(s *skill.Scope) { s.Private = new(false) }) }

// Scope is what the operations are to be given; nil for the default one.
func (c *Client) Scope() *skill.Scope {
	if c.selection.Scope.IsDefault() {
		return nil
	}
	return c.selection.Scope
}

// PinOf returns the scope's pin of a skill; nil if it has none.
func (c *Client) PinOf(id string) *skill.Pin {
	if scope := c.Scope(); scope != nil {
		if at := slices.IndexFunc(scope.Pins, func(pin skill.Pin) bool { return pin.Skill == id }); at >= 0 {
			return &scope.Pins[at]
		}
	}
	return nil
}

// CheckPin fails unless a fetched skill has the content that its pin, if it has one, was made of.
// It does not take the server's word for that.
func (c *Client) CheckPin(s *Skill, audience skill.Audience) error {
	pin := c.PinOf(s.Id)
	if pin == nil || pin.Digest == "" || s.Required && s.Provenance.Revision != pin.Revision { // no pin holds that back
		return nil
	}
	revision := s.revision()
	revision.ContentID = revision.Identify()
	if revision.WordsDigest() == pin.Digest && s.Instructions == skill.Render(s.Body, revision.Rules, audience) {
		return nil
	}
	message := fmt.Sprintf("what the server sent for %q does not have the pinned digest", s.QualifiedName)
	return c.scopeError(string(skill.Conflict), skill.ScopeProblem{Field: skill.InPins, Value: s.Id, Message: message})
}

func (c *Client) explain(problem skill.ScopeProblem) string {
	if c.selection.Explain == nil {
		return problem.Message
	}
	return c.selection.Explain(problem)
}

// Noting returns a client that also gives lost each warning which costs the scope a skill, as Explain words it.
func (c *Client) Noting(lost func(skill.ScopeProblem)) *Client {
	selection := c.selection
	selection.Lost = lost
	return c.With(selection)
}

// warn passes on a response's warnings, but for one that its failure, which may be nil, says too.
func (c *Client) warn(ctx context.Context, warnings any, failure error) {
	if warnings == nil {
		return
	}
	for _, problem := range decoded[[]skill.ScopeProblem](warnings) {
		if problem.Code != "" && problem.Code != skill.Recalled { // whoever drops recalled copies asks for them all
			c.observeFailure(ctx, c.scopeError(string(problem.Code), problem))
		}
		problem.Message = c.explain(problem)
		if c.selection.Warn != nil && (failure == nil || failure.Error() != problem.Message) {
			c.selection.Warn(problem.Message)
		}
		if c.selection.Lost != nil && problem.Code != "" {
			c.selection.Lost(problem)
		}
	}
}

// decoded reads an extension of a response. One of another shape is the zero value.
func decoded[T any](extension any) (value T) {
	data, _ := json.Marshal(extension) // it was just decoded
	_ = json.Unmarshal(data, &value)
	return value
}

// Elsewhere names the collections that have skills, and that are not wholly in the scope.
func (c *Client) Elsewhere(ctx context.Context) (names []string, _ error) {
	response, err := CountCollections(ctx, c)
	scope := cmp.Or(c.Scope(), &skill.Scope{})
	for _, collection := range response.Collections {
		inScope := slices.ContainsFunc(scope.Collections, func(name string) bool {
			return skill.Slug(name) == collection.Name
		}) || collection.Required && scope.AddsRequiredCollections()
		if collection.Skills.TotalCount > 0 && !inScope &&
			(collection.Name != skill.CommonsName || !skill.Allows(scope.Commons)) {
			names = append(names, collection.Name)
		}
	}
	return names, err
}
