package publish

import (
	"github.com/skillgraph/skillgraph/internal/server/store"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// folders remembers, within one write, which slug may have each folder of a layer.
// A layer is read when it is first needed.
type folders map[skill.Location]map[string]string

// check fails if a skill would take the folder of another live skill of its layer,
// as "skill-16f10983" would that of "周报整理".
func (known folders) check(tx *store.Tx, current, next *skill.Skill) error {
	slug := next.Slug()
	if !next.Live() || current.Live() && current.Slug() == slug && current.Location == next.Location ||
		!skill.MayShareFolder(slug) {
		return nil
	}
	folder := skill.FolderName(slug)
	rival := folder
	if folder == slug {
		if err := known.read(tx, next.Location); err != nil {
			return err
		}
		rival = known[next.Location][folder]
	} else if layer := known[next.Location]; layer != nil {
		layer[folder] = slug
	}
	other, err := tx.Namesake(next.Location, rival)
	if err != nil || other == nil || !other.Live() || other.ID == next.ID {
		return err
	}
	return skill.Errorf(skill.Conflict, "the name %q clashes with the skill %q: both have the folder %q; rename one",
		next.Name, other.Name, folder)
}

func (known folders) read(tx *store.Tx, location skill.Location) error {
	if known[location] != nil {
		return nil
	}
	slugs, err := tx.LiveSlugs(location)
	known[location] = map[string]string{}
	for _, slug := range slugs {
		if folder := skill.FolderName(slug); folder != slug {
			known[location][folder] = slug
		}
	}
	return err
}
