package cli

import (
	"context"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// printParts names a plugin's parts, one kind to a line.
func printParts(a *app, indent string, parts []skill.Part) {
	for _, part := range parts {
		if part.Executable {
			a.printf("%s%s (executable)", indent, part)
		} else {
			a.printf("%s%s", indent, part)
		}
	}
}

func isExecutable(part skill.Part) bool { return part.Executable }

// shownCollection is a collection with the parts of its plugin.
type shownCollection struct {
	client.Collection
	Parts []skill.Part `json:"parts,omitempty"`
	// stored is nil if it has none.
	stored *client.Skill
}

func readCollection(ctx context.Context, c *client.Client, name string) (*shownCollection, error) {
	response, err := client.GetCollection(ctx, c, name)
	if err != nil {
		return nil, err
	}
	shown := &shownCollection{Collection: *response.Collection}
	if shown.stored, err = c.PartsOf(ctx, shown.Name); shown.stored != nil {
		content := shown.stored.Content()
		shown.Parts = content.Parts().List(nil)
	}
	return shown, err
}

func (s *shownCollection) printParts(a *app) {
	if s.stored == nil {
		return
	}
	a.printf("Plugin: its manifest and other parts are %s:%s, at revision %d", s.Name, skill.PartsName,
		s.stored.Provenance.Revision)
	printParts(a, "  ", s.Parts)
	if slices.ContainsFunc(s.Parts, isExecutable) && !s.AllowExecutables {
		a.printf("  The executable ones are not delivered. An admin can change that with --allow-executables.")
	}
}
