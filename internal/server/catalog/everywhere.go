package catalog

import "github.com/skillgraph/skillgraph/internal/skill"

// Everywhere returns the view of all that someone sees, in which to discover skills.
// No skill hides another there: all but one of some namesakes go by their qualified names.
func (s *Snapshot) Everywhere(viewer skill.Viewer) *View {
	key := viewKey{viewer: s.standIn(viewer), scope: "everywhere"}
	if view := s.scoped.get(key); view != nil {
		return view
	}
	scope := &skill.Scope{Required: new(false)}
	for _, c := range s.View(viewer).Collections().All() {
		scope.Collections = append(scope.Collections, c.Name())
	}
	b := newBuilder(s, key.viewer, scope)
	b.keepsNamesakes = true
	view, _ := b.build(nil) // that scope names nothing unknown, and pins nothing
	s.scoped.put(key, view, b.bytes())
	return view
}
