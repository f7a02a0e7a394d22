package registry

import (
	"math"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
)

// Status is how the server is doing, as one caller may know it.
type Status struct {
	Release    string
	DatabaseUp bool
	// CountsUsage says that uses are counted. PromptHours is how long prompts are kept, rounded up; 0 if they are not.
	CountsUsage bool
	PromptHours int
	// Embeddings is nil without an embedding model.
	Embeddings *EmbeddingStatus
}

// EmbeddingStatus says how far matching by meaning is ready.
type EmbeddingStatus struct {
	Model string
	// EndpointUp is set while the endpoint answers soon enough for a match.
	EndpointUp               bool
	Embedded, Refused, Total int
	// Problem says what is wrong with the endpoint; nil if nothing is.
	Problem *string
}

// Status reports on the server.
func (s *Session) Status() *Status {
	r := s.registry
	return &Status{
		Release: r.options.Release, DatabaseUp: r.databaseUp() && r.store.Writable(), Embeddings: r.embeddingStatus(s.View()),
		CountsUsage: r.usage != nil, PromptHours: int(math.Ceil(r.usage.KeepsPrompts().Hours())),
	}
}

func (r *Registry) embeddingStatus(view *catalog.View) *EmbeddingStatus {
	if r.model == nil {
		return nil
	}
	status := &EmbeddingStatus{Model: r.options.Embeddings.Model(), EndpointUp: r.model.Up(), Problem: r.model.Problem()}
	status.Embedded, status.Refused, status.Total = view.Embedded()
	return status
}
