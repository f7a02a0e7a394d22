package publish

import "github.com/skillgraph/skillgraph/internal/skill"

// SetSource records where an import into a location read a skill.
func SetSource(sk *skill.Skill, from *skill.Sourced, into skill.Location) {
	if from == nil {
		return
	}
	isMoved := sk.Source != nil && sk.ImportedInto != sk.Collection
	sk.Source, sk.SourcePath, sk.Commit = new(from.Source), from.Path, from.Commit
	if !isMoved || from.Dir != from.Path && sk.Location == into { // a pull of the one folder does not take it over
		sk.ImportedInto = into.Collection
	}
	NarrowSource(sk)
}

// NarrowSource makes a moved skill's source its own folder, so that a pull of its new collection brings nothing else.
func NarrowSource(sk *skill.Skill) {
	if sk.Source != nil && sk.ImportedInto != sk.Collection {
		sk.Source = &skill.Source{URL: sk.Source.URL, Ref: sk.Source.Ref, Dir: sk.SourcePath}
	}
}
