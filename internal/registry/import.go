package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Outcome is what an import did with one skill.
type Outcome string

// The outcomes of importing a skill.
const (
	Created   Outcome = "CREATED"
	Updated   Outcome = "UPDATED"
	Unchanged Outcome = "UNCHANGED"
	Refused   Outcome = "REFUSED"
)

// ImportOptions says where and how to import.
type ImportOptions struct {
	Layer skill.Layer
	// Force replaces a skill that an import did not write last, and brings back an archived one.
	Force  bool
	DryRun bool
}

// ImportResult is the fate of one skill. Code is set when it was refused.
type ImportResult struct {
	Name    string
	Outcome Outcome
	Code    skill.Code
	Message string
}

// Imported holds a result for each skill, in the order given, and the list's version afterwards.
type Imported struct {
	Results []ImportResult
	Version string
}

// errDryRun rolls back a transaction that went well.
var errDryRun = errors.New("dry run")

// Import stores skills in one transaction. One that is refused is left out whole, and does not stop the others.
func (s *Session) Import(ctx context.Context, bundles []*skill.Bundle, options ImportOptions) (*Imported, error) {
	if len(bundles) > skill.MaxPage {
		return nil, skill.Errorf(skill.TooLarge, "the request has %d skills; the limit is %d", len(bundles), skill.MaxPage)
	}
	results := make([]ImportResult, len(bundles))
	err := s.write(ctx, writerOf(options.Layer), func(tx publisher) error {
		seen := map[string]string{}
		for i, bundle := range bundles {
			result, err := s.importOne(tx, bundle, options, seen)
			if err != nil {
				refusal := skill.AsError(err)
				if !slices.Contains([]skill.Code{skill.Invalid, skill.TooLarge, skill.Conflict}, refusal.Code) {
					return err
				}
				result = ImportResult{Outcome: Refused, Code: refusal.Code, Message: refusal.Message}
			}
			result.Name = skill.Shorten(bundle.Name, skill.MaxNameLength)
			results[i] = result
		}
		if options.DryRun {
			return errDryRun
		}
		return nil
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return nil, err
	}
	return &Imported{Results: results, Version: s.View().Version()}, nil
}

// importOne refuses a skill before it writes any of it. seen maps the slugs of the request so far to their names.
func (s *Session) importOne(tx publisher, bundle *skill.Bundle, options ImportOptions, seen map[string]string) (ImportResult, error) {
	bundle.Normalize()
	if err := bundle.Validate(); err != nil {
		return ImportResult{}, err
	}
	if first, ok := seen[bundle.Slug()]; ok {
		return ImportResult{}, skill.Errorf(skill.Conflict, "%q and %q in this request are one name", first, bundle.Name)
	}
	seen[bundle.Slug()] = bundle.Name

	current, err := importTarget(tx, s.owner(options.Layer), bundle.Slug())
	if err != nil {
		return ImportResult{}, err
	}
	id := bundle.Identify()
	if current.ContentID == id && (!current.Archived || !options.Force) {
		return importUnchanged(tx, current)
	}
	if current.ID != "" && !options.Force {
		if err := importConflict(current); err != nil {
			return ImportResult{}, err
		}
	}
	if err := skillmd.CheckFrontmatter(bundle.Frontmatter); err != nil {
		return ImportResult{}, err
	}
	result := ImportResult{Outcome: Created}
	if current.ID != "" {
		if current, err = tx.Skill(current.ID); err != nil {
			return ImportResult{}, err
		}
		result = ImportResult{Outcome: Updated, Message: droppedFiles(&current.Content, &bundle.Content)}
	}
	next := current.With(bundle.Content)
	next.Archived, next.Imported = false, id
	return result, tx.publish(current, next, skill.Imported, bundle.Blobs)
}

// importUnchanged records that the file and the registry agree, whoever wrote the skill last. The file's next change then loses nobody's work.
func importUnchanged(tx publisher, current *skill.Skill) (ImportResult, error) {
	result := ImportResult{Outcome: Unchanged}
	if current.Archived {
		result.Message = "it is archived in the registry and stays so; --force brings it back"
	}
	if current.Imported == current.ContentID {
		return result, nil
	}
	return result, tx.MarkImported(current)
}

// droppedFiles remarks on the files that a skill loses; it is empty if there are none.
func droppedFiles(before, after *skill.Content) string {
	dropped := slices.DeleteFunc(slices.Clone(before.Files), func(old skill.File) bool {
		return slices.ContainsFunc(after.Files, func(f skill.File) bool { return f.Path == old.Path })
	})
	if len(dropped) == 0 {
		return ""
	}
	return fmt.Sprintf("it no longer has %d of its bundled files, such as %s; its history keeps them", len(dropped), dropped[0].Path)
}

// importTarget returns the skill that an import under a slug would write over, or a new one.
// In the commons that includes an archived skill: a pipeline must not undo a teammate's decision in silence.
func importTarget(tx publisher, owner, slug string) (*skill.Skill, error) {
	current, err := tx.Namesake(owner, slug)
	if current == nil || current.Deleted || current.Archived && owner != "" {
		current = &skill.Skill{Owner: owner}
	}
	return current, err
}

// importConflict says why an import may not replace a skill; nil if it holds what an import brought last.
func importConflict(current *skill.Skill) error {
	const advice = "--force replaces it, and its history stays"
	switch {
	case current.Archived:
		return skill.Errorf(skill.Conflict, "%q was archived in the registry by %s; %s", current.Name, current.Author, advice)
	case current.Imported == current.ContentID:
		return nil
	case current.Origin == skill.BuiltIn:
		return skill.Errorf(skill.Conflict, "%q is a built-in skill and this one differs; %s", current.Name, advice)
	}
	return skill.Errorf(skill.Conflict, "%q was edited in the registry or promoted (revision %d, by %s) and this one differs; %s",
		current.Name, current.Number, current.Author, advice)
}
