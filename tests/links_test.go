package tests

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	t.Parallel()
	var (
		link      = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
		heading   = regexp.MustCompile(`(?m)^#+ (.*)`)
		notInSlug = regexp.MustCompile(`[^\w -]`)
	)
	hasHeading := func(page []byte, anchor string) bool {
		return slices.ContainsFunc(heading.FindAllStringSubmatch(string(page), -1), func(found []string) bool {
			return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-") == anchor
		})
	}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/guides/*.md"} {
		pages, _ := filepath.Glob(filepath.Join(rig.Root(), pattern))
		if len(pages) == 0 {
			t.Errorf("no page is named %s", pattern)
		}
		for _, page := range pages {
			text, _ := os.ReadFile(page)
			for _, found := range link.FindAllStringSubmatch(string(text), -1) {
				target := filepath.Join(filepath.Dir(page), cmp.Or(found[1], filepath.Base(page)))
				linked, _ := os.ReadFile(target) // it may be a folder
				if _, err := os.Stat(target); err != nil || found[2] != "" && !hasHeading(linked, found[2]) {
					t.Errorf("%s has a broken link: %s", filepath.Base(page), found[0])
				}
			}
		}
	}
}
