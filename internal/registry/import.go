package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skillgraph/skillgraph/internal/catalog"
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

// An import is stored in transactions of about importBytes, so that others can write in between. A skill weighs skillBytes beside its own.
const importBytes, skillBytes = 2 << 20, 2 << 10

// Import stores skills, each whole or not at all. One that is refused does not stop the others.
func (s *Session) Import(ctx context.Context, bundles []*skill.Bundle, options ImportOptions) (*Imported, error) {
	if len(bundles) > skill.MaxPage {
		return nil, skill.Errorf(skill.TooLarge, "the request has %d skills; the limit is %d", len(bundles), skill.MaxPage)
	}
	im := importer{Session: s, options: options, seen: map[string]string{}}
	err := s.writing(writerOf(options.Layer), func() error {
		for rest := bundles; ; {
			n := batchLength(rest)
			err := im.store(ctx, rest[:n])
			if rest = rest[n:]; err != nil || len(rest) == 0 {
				return err
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return &Imported{Results: im.results, Version: s.View().Version()}, nil
}

func batchLength(bundles []*skill.Bundle) int {
	size := 0
	for i, b := range bundles {
		if size += skillBytes + b.Bytes(); size > importBytes && i > 0 {
			return i
		}
	}
	return len(bundles)
}

// An importer is one import in progress.
type importer struct {
	*Session
	options ImportOptions
	// seen maps the slugs of the request so far to their names.
	seen    map[string]string
	results []ImportResult
}

// A candidate is a skill to import, as far as it can be judged without the database.
type candidate struct {
	*skill.Bundle
	id skill.ContentID
	// invalid refuses it in any case, and badFrontmatter if it would change anything.
	invalid, badFrontmatter error
}

// store imports some skills in one transaction. It does all the slow work before it takes the lock.
func (im *importer) store(ctx context.Context, bundles []*skill.Bundle) error {
	began, changed := time.Now(), map[skill.ContentID]*skill.Content{}
	candidates := make([]candidate, len(bundles))
	for i, bundle := range bundles {
		candidates[i] = im.prepare(bundle, changed)
	}
	known := catalog.AnalyzeAll(changed, im.Meter.Cores())
	im.Meter.ChargeSince(began)
	results := make([]ImportResult, len(bundles))
	err := im.commit(ctx, known, func(tx publisher) error {
		for i, c := range candidates {
			result, err := im.importOne(tx, c)
			if err != nil {
				refusal := skill.AsError(err)
				if !slices.Contains([]skill.Code{skill.Invalid, skill.TooLarge, skill.Conflict}, refusal.Code) {
					return err
				}
				result = ImportResult{Outcome: Refused, Code: refusal.Code, Message: refusal.Message}
			}
			result.Name = skill.Shorten(c.Name, skill.MaxNameLength)
			results[i] = result
		}
		if im.options.DryRun {
			return errDryRun
		}
		return nil
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	im.results = append(im.results, results...)
	return err
}

// prepare adds the skill's content to changed, unless the snapshot has it already.
func (im *importer) prepare(bundle *skill.Bundle, changed map[skill.ContentID]*skill.Content) candidate {
	c := candidate{Bundle: bundle}
	bundle.Normalize()
	if c.invalid = bundle.Validate(); c.invalid != nil {
		return c
	}
	if first, ok := im.seen[c.Slug()]; ok {
		c.invalid = skill.Errorf(skill.Conflict, "%q and %q in this request are one name", first, c.Name)
		return c
	}
	im.seen[c.Slug()] = c.Name
	c.id, c.badFrontmatter = bundle.Identify(), skillmd.CheckFrontmatter(bundle.Frontmatter)
	live, err := im.View().WithoutHints().BySlug(c.Slug())
	if unchanged := err == nil && live.ContentID == c.id && live.Layer() == im.options.Layer; !unchanged {
		changed[c.id] = &c.Content
	}
	return c
}

// importOne refuses a skill before it writes any of it.
func (im *importer) importOne(tx publisher, c candidate) (ImportResult, error) {
	if c.invalid != nil {
		return ImportResult{}, c.invalid
	}
	options := im.options
	current, err := importTarget(tx, im.owner(options.Layer), c.Slug())
	if err != nil {
		return ImportResult{}, err
	}
	if current.ContentID == c.id && (!current.Archived || !options.Force) {
		return importUnchanged(tx, current)
	}
	if current.ID != "" && !options.Force {
		if err := importConflict(current); err != nil {
			return ImportResult{}, err
		}
	}
	if c.badFrontmatter != nil {
		return ImportResult{}, c.badFrontmatter
	}
	result := ImportResult{Outcome: Created}
	if current.ID != "" {
		if current, err = tx.Skill(current.ID); err != nil {
			return ImportResult{}, err
		}
		result = ImportResult{Outcome: Updated, Message: droppedFiles(&current.Content, &c.Content)}
	}
	next := current.With(c.Content)
	next.Archived, next.Imported = false, c.id
	return result, tx.publish(current, next, skill.Imported, c.Blobs)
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
