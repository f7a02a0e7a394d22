package install

import (
	"bytes"
	"slices"

	"github.com/tailscale/hujson"
)

// These edit an object or array of JSON with comments, so that removing what was appended gives the same bytes back.
// hujson's own Patch drops the comments near a value that it removes.

const blank = " \t\r\n"

// An entry is a member or an element. An element is its own start.
type entry struct{ start, value *hujson.Value }

func entriesOf(container *hujson.Value) (entries []entry) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			entries = append(entries, entry{&c.Members[i].Name, &c.Members[i].Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			entries = append(entries, entry{&c.Elements[i], &c.Elements[i]})
		}
	}
	return entries
}

// closingOf returns the space and comments before a container's closing bracket.
func closingOf(container *hujson.Value) *hujson.Extra {
	if object, ok := container.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	array, _ := container.Value.(*hujson.Array)
	return &array.AfterExtra
}

// isVacated reports whether a container holds only a line break.
// One that was typed as {} or [], or has a comment, is the user's.
func isVacated(container *hujson.Value) bool {
	closing := *closingOf(container)
	return len(entriesOf(container)) == 0 && bytes.Contains(closing, []byte("\n")) &&
		len(bytes.Trim(closing, blank)) == 0
}

// appendTo adds a value after margin, and in an object, under a name. Comments at the end stay with what they followed.
func appendTo(container *hujson.Value, margin hujson.Extra, name string, value hujson.ValueTrimmed) {
	closing := closingOf(container)
	comments := bytes.TrimRight(*closing, blank)
	*closing = (*closing)[len(comments):]
	added := hujson.Value{BeforeExtra: slices.Concat(comments, margin), Value: value}
	if entries := entriesOf(container); len(entries) > 0 && entries[len(entries)-1].value.AfterExtra != nil {
		added.AfterExtra = hujson.Extra{} // a trailing comma
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		key := hujson.Value{BeforeExtra: added.BeforeExtra, Value: hujson.String(name)}
		added.BeforeExtra = hujson.Extra(" ")
		c.Members = append(c.Members, hujson.ObjectMember{Name: key, Value: added})
	case *hujson.Array:
		c.Elements = append(c.Elements, added)
	}
}

// removeFrom removes the values that doomed picks, and reports whether there were any.
// The container may be nil, or no container.
func removeFrom(container *hujson.Value, doomed func(*hujson.Value) bool) (removed bool) {
	if container == nil {
		return false
	}
	for i := len(entriesOf(container)) - 1; i >= 0; i-- {
		if doomed(entriesOf(container)[i].value) {
			removeAt(container, i)
			removed = true
		}
	}
	return removed
}

func removeValue(container *hujson.Value, value hujson.ValueTrimmed) {
	removeFrom(container, func(v *hujson.Value) bool { return v.Value.Kind() == value.Kind() && v.Value == value })
}

func removeAt(container *hujson.Value, i int) {
	entries := entriesOf(container)
	next := closingOf(container)
	gone := entries[i]
	if i+1 < len(entries) {
		next = &entries[i+1].start.BeforeExtra
	}
	*next = keepComments(gone.start.BeforeExtra, keepComments(gone.value.AfterExtra, *next))
	if i > 0 && i+1 == len(entries) { // the new last value takes over whether there is a trailing comma
		last := entries[i-1].value
		*next = keepComments(last.AfterExtra, *next)
		last.AfterExtra = nil
		if gone.value.AfterExtra != nil {
			last.AfterExtra = hujson.Extra{}
		}
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		c.Members = slices.Delete(c.Members, i, i+1)
	case *hujson.Array:
		c.Elements = slices.Delete(c.Elements, i, i+1)
	}
}

// keepComments puts the comments of from before next.
func keepComments(from, next hujson.Extra) hujson.Extra {
	comments := bytes.TrimRight(from, blank)
	if bytes.Contains(comments, []byte("//")) && !bytes.HasPrefix(bytes.TrimLeft(next, " \t\r"), []byte("\n")) {
		comments = from // a line comment needs its line break
	}
	return slices.Concat(comments, next)
}

func textOf(v *hujson.Value) string {
	text, _ := v.Value.(hujson.Literal)
	return text.String()
}

func isRepeated(object *hujson.Value, name string) bool {
	return len(slices.DeleteFunc(entriesOf(object), func(e entry) bool { return textOf(e.start) != name })) > 1
}
