package catalog

import "slices"

// ListChange says how a view differs from an earlier one, by skill name.
type ListChange struct {
	Version       string
	ContentDigest string
	Added         []string
	Changed       []string
	Removed       []string
}

// Since compares the view with an earlier one of the same user. With
// includeReferences, a skill whose tool commands or schemas differ has changed too.
func (v *View) Since(old *View, includeReferences bool) *ListChange {
	slugs := slices.Concat(v.commons.slugsDifferingFrom(old.commons), v.private.slugsDifferingFrom(old.private))
	slices.Sort(slugs)
	change := &ListChange{Version: v.version, ContentDigest: v.digest}
	for _, slug := range slices.Compact(slugs) {
		before, after := old.withSlug(slug), v.withSlug(slug)
		if before != nil && after != nil && before.Name == after.Name {
			if before.version != after.version || includeReferences && before.digest != after.digest {
				change.Changed = append(change.Changed, after.Name)
			}
			continue
		}
		if before != nil {
			change.Removed = append(change.Removed, before.Name)
		}
		if after != nil {
			change.Added = append(change.Added, after.Name)
		}
	}
	slices.Sort(change.Added)
	slices.Sort(change.Changed)
	slices.Sort(change.Removed)
	return change
}
