package catalog

import "github.com/skillgraph/skillgraph/internal/skill"

// Restricted reports whether the snapshot shows every viewer only what is for everyone.
func (s *Snapshot) Restricted() bool { return s.restricted }

// WithRestriction returns the same snapshot, restricted or not. A successor never is.
func (s *Snapshot) WithRestriction(restricted bool) *Snapshot {
	return &Snapshot{
		mark: s.mark, definitions: s.definitions, byID: s.byID, links: s.links, collections: s.collections,
		namesakes: s.namesakes, layers: s.layers, indexes: s.indexes, definedAt: s.definedAt, revisions: s.revisions,
		recalls: s.recalls, formerNames: s.formerNames, mandatedAt: s.mandatedAt, restricted: restricted,
	}
}

// restrict takes from a viewer all that depends on who they are.
func restrict(viewer skill.Viewer) skill.Viewer {
	return skill.Viewer{Only: viewer.Only, Withheld: viewer.User != "" || viewer.Admin || viewer.Withheld}
}

const withheldNotice = "this server has lost its database, and serves no private or members-only skill until that is back"

// missing returns the error for something that was not found. While skills are withheld it may well exist,
// and a client must not take it for removed.
func (h hinter) missing(notFound error) error {
	if !h.view.viewer.Withheld {
		return notFound
	}
	return skill.Errorf(skill.Unavailable, "%s; %s", withheldNotice, skill.AsError(notFound).Message)
}

// leavesOut reports whether a part of a scope that was not found is passed over, since it may only be withheld.
func (b *builder) leavesOut(field, value string) bool {
	if b.viewer.Withheld {
		b.warn(field, value, "this is left out: "+withheldNotice)
	}
	return b.viewer.Withheld
}
