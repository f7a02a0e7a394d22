package registry

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// importOne refuses a skill before it writes any of it.
func (im *importer) importOne(tx publisher, c candidate) (ImportResult, error) {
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
	force := im.options.Force
	if c.From != nil && c.From.Unpublished() && current.Source != nil && !current.Source.Unpublished() {
		c.From = nil // the better source stays
	}
	same := current.ContentID == c.id && (!current.Archived() || !force && !im.options.Propose && !current.Pruned())
	switch reviewed, err := tx.isReviewed(current.Location); {
	case err != nil:
		return ImportResult{}, err
	case reviewed || im.offering:
		return im.proposeOne(tx, current, c, same)
	case same:
		result, err := im.unchanged(tx, current, c.From)
		if err != nil || isForeign(current, c.From) && !force {
			return result, err
		}
		return im.importExamples(tx, current, c, result)
	}
	if reason, mend := importConflict(current, c); reason != "" && !force {
		return ImportResult{}, skill.Errorf(skill.Conflict, "%s; %s--force replaces it, and its history stays", reason, mend)
	}
	if c.badFrontmatter != nil {
		return ImportResult{}, c.badFrontmatter
	}
	result := ImportResult{Outcome: Created}
	if current.ID != "" {
		if current, err = tx.Skill(current.ID); err != nil {
			return ImportResult{}, err
		}
		result = ImportResult{Outcome: Updated, Message: remarks(current, c)}
		if current.Slug() != c.Slug() {
			im.renamed[c.Name] = current.Slug()
		}
	}
	next := current.With(c.Content)
	next.State, next.Imported, next.Commit = skill.StateLive, c.id, ""
	setSource(&next, c.From, im.location)
	if err := tx.publish(current, next, skill.Imported, c.Blobs); err != nil {
		return result, err
	}
	return im.importExamples(tx, current, c, result)
}

// setSource records where an import into a location read a skill.
func setSource(sk *skill.Skill, from *skill.Sourced, into skill.Location) {
	if from == nil {
		return
	}
	isMoved := sk.Source != nil && sk.ImportedInto != sk.Collection
	sk.Source, sk.SourcePath, sk.Commit = new(from.Source), from.Path, from.Commit
	if !isMoved || from.Dir != from.Path && sk.Location == into { // a pull of the one folder does not take it over
		sk.ImportedInto = into.Collection
	}
	narrowSource(sk)
}

// narrowSource makes a moved skill's source its own folder, so that a pull of its new collection brings nothing else.
func narrowSource(sk *skill.Skill) {
	if sk.Source != nil && sk.ImportedInto != sk.Collection {
		sk.Source = &skill.Source{URL: sk.Source.URL, Ref: sk.Source.Ref, Dir: sk.SourcePath}
	}
}

// isForeign reports whether a skill came from another repository than an import does. One without a source is anyone's.
func isForeign(sk *skill.Skill, from *skill.Sourced) bool {
	return sk.Source != nil && from != nil && sk.Source.Unpublished() == from.Unpublished() && !skill.SameRepository(sk.Source.URL, from.URL)
}

// unchanged records that the file and the registry agree, whoever wrote the skill last. The file's next change then loses nobody's work.
// A newer commit is not recorded, since the words are in the older one too.
func (im *importer) unchanged(tx publisher, current *skill.Skill, from *skill.Sourced) (ImportResult, error) {
	result := ImportResult{Outcome: Unchanged}
	if current.Archived() {
		result.Message = "it is archived in the registry and stays so; --force brings it back"
	}
	if isForeign(current, from) && !im.options.Force {
		result.Message = "it is the same as that from " + current.Source.URL + ", which stays its source; --force changes that"
		return result, nil
	}
	next := *current
	setSource(&next, from, im.location)
	if was, now := current.Sourced(), next.Sourced(); now != nil && (was == nil || was.Source != now.Source || was.Path != now.Path || was.Commit == "" && now.Commit != "") {
		whole, err := tx.Skill(current.ID)
		if err != nil {
			return result, err
		}
		whole.Imported = whole.ContentID
		setSource(whole, from, im.location)
		return result, tx.SaveSource(whole)
	}
	if current.Imported == current.ContentID {
		return result, nil
	}
	return result, tx.MarkImported(current)
}

// remarks says what an update does that its importer may not expect.
func remarks(current *skill.Skill, c candidate) string {
	var all []string
	if current.Slug() != c.Slug() {
		all = append(all, fmt.Sprintf("it was named %q, and keeps its id and its history", current.Name))
	}
	if current.Source != nil && c.From == nil {
		all = append(all, "it came from "+current.Source.URL+", and this copy has no source")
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
	return fmt.Sprintf("it no longer has %d of its bundled files, such as %s; its history keeps them", len(dropped), dropped[0].Path)
}

// target returns the skill that an import would write over, or a new one.
// In a collection that includes an archived skill: a pipeline must not undo a teammate's decision in silence.
// One that left another source has given up its name.
func (im *importer) target(tx publisher, c candidate) (*skill.Skill, error) {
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

// movedAway finds the skill if it was moved since an import brought it here. A new copy would undo the move, which may have hidden it.
func (im *importer) movedAway(tx publisher, c candidate) (*skill.Skill, error) {
	if c.From == nil || im.location.Owner != "" || im.options.Force {
		return nil, nil
	}
	moved, err := tx.MovedAway(im.location.Collection, c.Slug())
	at := slices.IndexFunc(moved, func(sk skill.Skill) bool { return !isForeign(&sk, c.From) })
	if err != nil || at < 0 {
		return nil, err
	}
	if err := im.authorize(&tx.Reader, moved[at].Location); skill.Is(err, skill.Forbidden) {
		return nil, skill.Errorf(skill.Conflict, "%q was moved out of %s; take it out of this source, or make a new copy here with --force", c.Name, im.location.Where())
	} else if err != nil {
		return nil, err
	}
	return &moved[at], nil
}

// importConflict says why an import should not replace a skill, and any mend but force.
// The reason is empty if the skill is new, or holds what an import from that source brought last.
func importConflict(current *skill.Skill, c candidate) (reason, mend string) {
	switch from := c.From; {
	case current.ID == "":
		return "", ""
	case current.Slug() == c.Slug() && signsOf(current.Name) != signsOf(c.Name):
		return fmt.Sprintf("%q and %q have the same slug, %q", c.Name, current.QualifiedName(), c.Slug()), "rename one, or "
	case isForeign(current, from):
		return fmt.Sprintf("%q came from %s, and this one is from %s", current.QualifiedName(), current.Source.URL, from.URL),
			"import it into a collection of its own with --collection, or "
	case current.Archived() && !current.Pruned():
		return fmt.Sprintf("%q was archived in the registry by %s", current.Name, current.Author), ""
	case current.Imported == current.ContentID:
		return "", ""
	case current.Origin == skill.BuiltIn:
		return fmt.Sprintf("%q is a built-in skill and this one differs", current.Name), ""
	}
	return fmt.Sprintf("%q was edited in the registry or promoted (revision %d, by %s) and this one differs", current.Name, current.Number, current.Author), ""
}

// signsOf counts what tells C, C++ and C# apart, which a slug does not.
func signsOf(name string) [2]int { return [2]int{strings.Count(name, "+"), strings.Count(name, "#")} }
