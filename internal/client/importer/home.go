package importer

import (
	"context"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// findHomes sends each proposed skill to the collection of the one that has its name in the client's scope,
// unless a collection was named. A skill with a new name is offered to the commons.
func (im *Importer) findHomes(ctx context.Context, candidates []*candidate) error {
	if !im.Propose || im.Collection != "" || len(candidates) == 0 {
		return nil
	}
	scope := skill.Scope{}
	if given := im.Client.Scope(); given != nil {
		scope = *given
	}
	scope.Private = new(false)
	listed, err := im.Client.In(&scope).ListAll(ctx, 0, false, true)
	if err != nil {
		return err
	}
	homes := map[string]string{}
	for _, s := range listed.Nodes {
		if hasName := skill.Slug(s.Name) == s.Slug; hasName && s.Collection() != skill.CommonsName {
			homes[s.Slug] = s.Collection()
		}
	}
	moved := map[*skillmd.Folder]string{}
	for _, c := range candidates {
		c.collection = homes[c.Slug()]
		moved[c.folder] = c.collection
	}
	for i, s := range im.skills {
		im.skills[i].collection = moved[s.folder]
	}
	return nil
}
