package registry

import (
	"fmt"
	"slices"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/publish"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// importOne refuses a skill before it writes any of it.
func (im *importer) importOne(tx publish.Tx, c candidate) (ImportResult, error) {
	if c.invalid != nil {
		return ImportResult{}, c.invalid
	}
	if im.offering {
		c.From = nil
	}
	current, err := im.target(tx, c)
	if err != nil {
		return ImportResult{}, err
	}
	stamp := skill.HashOf(string(c.id), current.ID,
		fmt.Sprint(current.Number, im.location, im.route, im.options.Force, c.Examples)).String()[:16]
	if c.Stamp != "" && c.Stamp != stamp {
		return ImportResult{}, skill.Errorf(skill.Conflict,
			"it, or the skill that it would replace, has changed since the preview; look at it again")
	}
	over := current.ID
	result, err := im.importOver(tx, current, c)
	result.Over, result.Stamp = over, stamp
	return result, err
}

// importOver imports a candidate in place of a skill, which has no id if it is new.
func (im *importer) importOver(tx publish.Tx, current *skill.Skill, c candidate) (_ ImportResult, err error) {
	if reason, err := im.staysOut(tx, current, c); err != nil {
		return ImportResult{}, err
	} else if reason != "" {
		return ImportResult{Outcome: Unchanged, Message: reason, Remedy: new(skill.RemedyForce.Of(""))}, nil
	}
	if c, err = heedRetirement(tx, current, c, im.options.Force); err != nil {
		return ImportResult{}, err
	}
	route, err := im.routeOf(tx, current, c.Name)
	if err != nil {
		return ImportResult{}, err
	}
	step := planImport(current, c, im.options, im.offering)
	c.From = step.from
	switch {
	case step.edited && im.managed:
		step.conflict = ""
	case step.edited && c.From != nil && current.Source != nil && !im.options.Force:
		if c, err = im.keepPatch(tx, current, c, route); err != nil {
			return ImportResult{}, err
		}
		step = importStep{same: holds(current, c, im.options)}
	case route == access.Propose && !step.same && isPatched(current) && (c.From != nil || c.Commit != nil):
		if c, err = noteUndone(tx, current, c); err != nil {
			return ImportResult{}, err
		}
	}
	return im.carryOut(tx, current, c, step, route)
}

func (im *importer) carryOut(
	tx publish.Tx, current *skill.Skill, c candidate, step importStep, route access.Route,
) (ImportResult, error) {
	switch {
	case route == access.Propose:
		return im.proposeOne(tx, current, c, step)
	case step.same:
		result, err := im.unchanged(tx, current, c)
		if err != nil || isForeign(current, c.From) && !im.options.Force {
			return result, err
		}
		return im.importExamples(tx, current, c, result)
	case step.conflict != "" && !im.options.Force:
		return ImportResult{}, step.remedy.Errorf(skill.Conflict, "%s; forcing replaces it, and its history stays",
			step.conflict)
	case c.badFrontmatter != nil:
		return ImportResult{}, c.badFrontmatter
	}
	return im.publishOne(tx, current, c)
}

// routeOf is the import's route, unless the skill has been moved to another collection.
func (im *importer) routeOf(tx publish.Tx, sk *skill.Skill, name string) (access.Route, error) {
	if sk.Location == im.location {
		return im.route, nil
	}
	place, err := placeAt(&tx.Reader, sk.Location)
	if err != nil {
		return access.Refuse, err
	}
	if !im.IsWriter(place.Collection) {
		return access.Refuse, skill.RemedyForce.Errorf(skill.Conflict,
			"%q was moved out of %s; take it out of this source, or force a new copy here", name, im.location.Where())
	}
	return access.Decide(im.Caller, place, im.options.review())
}

func (im *importer) publishOne(tx publish.Tx, current *skill.Skill, c candidate) (result ImportResult, err error) {
	result = ImportResult{Outcome: Created}
	if current.ID != "" {
		if current, err = tx.Skill(current.ID); err != nil {
			return result, err
		}
		result = ImportResult{Outcome: Updated, Message: remarks(current, c)}
		if current.Slug() != c.Slug() {
			im.renamed[c.Name] = current.Slug()
		}
	}
	next := current.With(c.Content)
	next.State = current.Following(skill.Imported)
	if c.upstream == nil {
		next.Imported = c.id
	}
	next.Commit = ""
	publish.SetSource(&next, c.From, im.location)
	if err := tx.Publish(current, next, skill.Imported, c.Blobs); err != nil {
		return result, err
	}
	if err := markRead(tx, current, c); err != nil {
		return result, err
	}
	return im.importExamples(tx, current, c, result)
}

// unchanged records that the registry has all that the file has, whoever wrote the skill last.
// The file's next change then loses nobody's work.
// A newer commit is not recorded, since the content is in the older one too.
func (im *importer) unchanged(tx publish.Tx, current *skill.Skill, c candidate) (ImportResult, error) {
	result := ImportResult{Outcome: Unchanged, Message: patchRemark(c)}
	if current.Archived() {
		result.remark(staysArchived, skill.RemedyForce.Of(""))
	}
	if isForeign(current, c.From) && !im.options.Force {
		result.remark("it is the same as that from "+current.Source.URL+
			", which stays its source unless the import is forced",
			skill.RemedyForce.Of(""))
		return result, nil
	}
	if err := markRead(tx, current, c); err != nil {
		return result, err
	}
	next := *current
	publish.SetSource(&next, c.From, im.location)
	if c.upstream != nil {
		next.Commit = current.Commit // no commit has the patch
	}
	was, now := current.Sourced(), next.Sourced()
	samePlace := was != nil && was.Source == now.Source && was.Path == now.Path
	if now == nil || samePlace && (was.Commit != "" || now.Commit == "") {
		return result, nil
	}
	whole, err := tx.Skill(current.ID)
	if err != nil {
		return result, err
	}
	publish.SetSource(whole, c.From, im.location)
	whole.Commit = next.Commit
	return result, tx.SaveSource(whole)
}

// patchRemark says what becomes of the changes that were made in the registry; it is empty if there are none.
func patchRemark(c candidate) string {
	if c.undoes == "" && c.upstream != nil {
		return "the edits that were made in the registry are kept"
	}
	return c.undoes
}

// remarks says what an update does that its importer may not expect.
func remarks(current *skill.Skill, c candidate) string {
	all := []string{patchRemark(c)}
	if current.Slug() != c.Slug() {
		all = append(all, fmt.Sprintf("it was named %q, and keeps its id and its history", current.Name))
	}
	if current.Source != nil && c.From == nil {
		all = append(all, "it came from "+current.Source.URL+", and this copy has no source")
	}
	if current.Source != nil && current.Commit == "" && !isPatched(current) && c.From != nil && c.From.Commit != "" {
		all = append(all, "it had changes that were in no commit; its history keeps them")
	}
	return joinRemarks(append(all, droppedFiles(&current.Content, &c.Content))...)
}

// droppedFiles remarks on the files that a skill loses; it is empty if there are none.
func droppedFiles(before, after *skill.Content) string {
	dropped := slices.DeleteFunc(slices.Clone(before.Files), func(old skill.File) bool {
		return slices.ContainsFunc(after.Files, func(f skill.File) bool { return f.Path == old.Path })
	})
	if len(dropped) == 0 {
		return ""
	}
	return fmt.Sprintf("it no longer has %d of its bundled files, such as %s; its history keeps them", len(dropped),
		dropped[0].Path)
}

// target returns the skill that an import would write over, or a new one.
// In a collection that includes an archived skill: a pipeline must not undo a teammate's decision in silence.
// One that left another source has given up its name.
func (im *importer) target(tx publish.Tx, c candidate) (*skill.Skill, error) {
	current, err := tx.Namesake(im.location, c.Slug())
	if err != nil || current != nil && current.Live() {
		return current, err
	}
	if c.Replaces != "" {
		renamed, err := tx.SkillSeenBy(im.Viewer(), c.Replaces)
		if err != nil || renamed != nil && renamed.Live() && renamed.Location == im.location {
			return renamed, err
		}
	}
	if moved, err := im.movedAway(tx, c); moved != nil || err != nil {
		return moved, err
	}
	if current == nil || current.Deleted() || current.Owner != "" || current.Pruned() && isForeign(current, c.From) {
		return &skill.Skill{Location: im.location}, nil
	}
	return current, nil
}

// movedAway finds the skill if it was moved since an import brought it here.
// A new copy would undo the move, which may have hidden it.
func (im *importer) movedAway(tx publish.Tx, c candidate) (*skill.Skill, error) {
	if c.From == nil || im.location.Owner != "" || im.options.Force {
		return nil, nil
	}
	moved, err := tx.MovedAway(im.location.Collection, c.Slug())
	at := slices.IndexFunc(moved, func(sk skill.Skill) bool { return !isForeign(&sk, c.From) })
	if err != nil || at < 0 {
		return nil, err
	}
	return &moved[at], nil
}
