package registry

import (
	"github.com/skillgraph/skillgraph/internal/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Commons is what everyone sees: the caller's view without their private layer.
func (s *Session) Commons() *catalog.View { return s.state.Load().View("") }

// RequireWriter fails as a write to the layer would, for a form that should not be offered in vain.
func (c Caller) RequireWriter(layer skill.Layer) error { return c.require(writerOf(layer)) }
