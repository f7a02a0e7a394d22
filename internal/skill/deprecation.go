package skill

import (
	"slices"
	"strings"
)

// Deprecation steers people away from a skill. It lies in the frontmatter, so it is reviewed, versioned and exported
// like any other content.
type Deprecation struct {
	// Reason and Successor may be empty. Successor is a skill's name, as its author wrote it.
	Reason, Successor string
	// By is who deprecated the skill in the registry; empty if its source did.
	By string
}

// The keys of a deprecation, as they are written. They are read in any spelling, and under metadata too.
const (
	deprecatedKey   = "deprecated"
	successorKey    = "replaced_by"
	deprecatedByKey = "deprecated_by"
)

// deprecationKey returns the one that a key is a spelling of; empty if none.
func deprecationKey(key string) string {
	for _, known := range []string{deprecatedKey, successorKey, deprecatedByKey} {
		if strings.EqualFold(keySeparators.Replace(key), keySeparators.Replace(known)) {
			return known
		}
	}
	return ""
}

// deprecationPlaces returns the objects of a frontmatter that may have those keys.
func deprecationPlaces(frontmatter map[string]any) []map[string]any {
	metadata, _ := frontmatter["metadata"].(map[string]any)
	return []map[string]any{metadata, frontmatter}
}

// Deprecation returns the content's own; nil if it has none. A successor alone deprecates it too.
func (c *Content) Deprecation() *Deprecation {
	if lower := strings.ToLower(string(c.Frontmatter)); !strings.Contains(lower, "deprecated") &&
		!strings.Contains(lower, "replaced") {
		return nil
	}
	values := map[string]any{}
	for _, object := range deprecationPlaces(c.Frontmatter.Object()) {
		for key, value := range object {
			values[deprecationKey(key)] = value
		}
	}
	d := &Deprecation{}
	d.By, _ = values[deprecatedByKey].(string)
	if names := listedNames(values[successorKey]); len(names) > 0 {
		d.Successor = Shorten(names[0], MaxNameLength)
	}
	said, _ := values[deprecatedKey].(string)
	word := strings.ToLower(strings.TrimSpace(said))
	switch {
	case values[deprecatedKey] == false || slices.Contains([]string{"false", "no", "off"}, word):
		return nil
	case values[deprecatedKey] != true && word == "" && d.Successor == "":
		return nil
	case !slices.Contains([]string{"true", "yes", "on"}, word):
		d.Reason = Brief(said, MaxReasonLength)
	}
	return d
}

// WithDeprecation returns the content with another deprecation, or with none if d is nil.
func (c *Content) WithDeprecation(d *Deprecation) *Content {
	frontmatter := c.Frontmatter.Object()
	if frontmatter == nil {
		frontmatter = map[string]any{}
	}
	for _, object := range deprecationPlaces(frontmatter) {
		for key := range object {
			if deprecationKey(key) != "" {
				delete(object, key)
			}
		}
	}
	if d != nil {
		for key, value := range map[string]string{
			deprecatedKey: d.Reason, successorKey: d.Successor, deprecatedByKey: d.By,
		} {
			if value != "" {
				frontmatter[key] = value
			}
		}
	}
	changed := *c
	changed.Frontmatter, _ = NewJSON(frontmatter) // it was just decoded
	changed.Normalize()
	return &changed
}

// SameButForDeprecation reports whether two contents differ in nothing else.
func (c *Content) SameButForDeprecation(other *Content) bool {
	return c.Body == other.Body && c.WithDeprecation(nil).Identify() == other.WithDeprecation(nil).Identify()
}

// Unlisted reports whether the content is kept out of what a model is offered. It can still be asked for by name.
func (c *Content) Unlisted() bool { return c.UserOnly || c.Deprecation() != nil }
