package graph

import (
	"reflect"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A skillInput is any of the inputs that write a skill. It has a key for each field that was given.
type skillInput = map[string]any

// contentFields finds a field of skill.Content by its name in the API, so that no input can miss one.
var contentFields = func() map[string][]int {
	indexes := map[string][]int{}
	for field := range reflect.TypeFor[skill.Content]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		indexes[name] = field.Index
	}
	delete(indexes, "files") // they come with their bytes
	return indexes
}()

// applyInput sets the fields of c that an input gives. Null clears one.
func applyInput(c *skill.Content, in skillInput) {
	wasUserOnly := c.UserOnly
	for name, value := range in {
		index, ok := contentFields[name]
		if !ok {
			continue
		}
		field := reflect.ValueOf(c).Elem().FieldByIndex(index)
		if given := reflect.Indirect(reflect.ValueOf(value)); given.IsValid() {
			field.Set(given)
		} else {
			field.SetZero()
		}
	}
	if _, given := in["userFacing"]; !given && c.UserOnly && !wasUserOnly {
		c.UserFacing = true
	}
}

// newContent is the content that an input describes. Here null is the same as absent.
func newContent(in skillInput) (c skill.Content) {
	if isNull(in, "userFacing") {
		delete(in, "userFacing")
	}
	applyInput(&c, in)
	return c
}

func isNull(in skillInput, name string) bool {
	value, given := in[name]
	return given && !reflect.Indirect(reflect.ValueOf(value)).IsValid()
}
