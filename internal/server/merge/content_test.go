package merge

import (
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestContentsMergeEachFileByItself(t *testing.T) {
	blobs := map[string][]byte{}
	// A version is "-" for no file, or its text. One that starts with # has the run bit.
	version := func(text string) *skill.Content {
		c := &skill.Content{Name: "kiln", Description: "d"}
		if text != "-" {
			data := []byte(strings.TrimPrefix(text, "#"))
			blobs[skill.Digest(data)] = data
			c.Files = []skill.File{{Path: "f", Digest: skill.Digest(data), Size: len(data), Executable: text[0] == '#'}}
		}
		return c
	}
	for name, c := range map[string]struct {
		base, mine, theirs, want string
		conflict                 bool
	}{
		"they add it":              {"-", "-", "a", "a", false},
		"they remove it":           {"a", "a", "-", "-", false},
		"both add the same":        {"-", "a", "a", "a", false},
		"both add another":         {"-", "a", "b", "a", true},
		"different lines":          {"a\nb\nc\n", "X\nb\nc\n", "a\nb\nY\n", "X\nb\nY\n", false},
		"the same line":            {"a", "X", "Y", "X", true},
		"the text and the run bit": {"a", "#a", "b", "#b", false},
		"I remove what they edit":  {"a", "-", "b", "-", true},
		"they remove what I edit":  {"a", "b", "-", "b", true},
		"binary":                   {"a\nb\n\x00", "X\nb\n\x00", "a\nb\n\x00Y", "X\nb\n\x00", true},
	} {
		m := Contents{Blobs: map[string][]byte{}, Stored: func(f skill.File) ([]byte, error) {
			return blobs[f.Digest], nil
		}}
		got, err := m.Merge(version(c.base), version(c.mine), version(c.theirs))
		if err != nil || !slices.Equal(got.Files, version(c.want).Files) || (m.Conflicts != nil) != c.conflict {
			t.Errorf("%s: got %+v, %+v and %v", name, got.Files, m.Conflicts, err)
		}
	}
}

func TestWithoutABaseEveryDifferenceIsAConflict(t *testing.T) {
	mine := &skill.Content{Name: "kiln", Description: "d", Body: "Load.\n\nFire hot.\n"}
	theirs := &skill.Content{Name: "kiln", Description: "d", Body: "Load.\n\nFire.\n", Files: []skill.File{{Path: "f"}}}
	m := Contents{}
	got, err := m.Merge(nil, mine, theirs)
	if err != nil || got.Body != mine.Body || len(m.Conflicts) != 2 || m.Conflicts[0].Theirs != "Fire.\n" {
		t.Errorf("got %+v, %+v and %v", got, m.Conflicts, err)
	}
}
