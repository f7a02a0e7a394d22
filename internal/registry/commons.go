package registry

import "github.com/skillgraph/skillgraph/internal/catalog"

// Commons is what everyone sees: the caller's view without their private layer.
func (s *Session) Commons() *catalog.View { return s.state.Load().View("") }
