package registry

import (
	"math"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Health describes the registry to probes and metrics.
type Health struct {
	DatabaseUp bool
	// CurrentAt is when the snapshot was last known to be current.
	CurrentAt time.Time
	Position  int64
	Version   string
	Skills    int
	// Embeddings is nil without an embedding model.
	Embeddings *EmbeddingStatus
}

// Health reports on the commons and the database, without touching the database.
func (r *Registry) Health() Health {
	now, _ := r.replica.Newest()
	commons := now.View(skill.Viewer{})
	return Health{
		DatabaseUp: r.replica.Writable(), CurrentAt: r.replica.CurrentAt(), Position: now.Position(),
		Version: commons.Version(), Skills: commons.Len(), Embeddings: r.embeddingStatus(commons),
	}
}

// Status is how the server is doing, as one caller may know it.
type Status struct {
	Release    string
	DatabaseUp bool
	// CountsUsage says that uses are counted. PromptHours is how long prompts are kept, rounded up; 0 if they are not.
	CountsUsage bool
	PromptHours int
	// AuditHours is how long deliveries stay on record, rounded up; 0 if they are not recorded.
	AuditHours int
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
		Release: r.options.Release, DatabaseUp: r.replica.Writable(), Embeddings: r.embeddingStatus(s.View()),
		CountsUsage: r.usage != nil, PromptHours: int(math.Ceil(r.usage.KeepsPrompts().Hours())),
		AuditHours: s.AuditHours(),
	}
}

// AuditHours is that of Status, for a page that needs no more of it.
func (s *Session) AuditHours() int { return int(math.Ceil(s.registry.audit.Keeps().Hours())) }

func (r *Registry) embeddingStatus(view *catalog.View) *EmbeddingStatus {
	if r.model == nil {
		return nil
	}
	status := &EmbeddingStatus{
		Model: r.options.Embeddings.Model(), EndpointUp: r.model.Up(), Problem: r.model.Problem(),
	}
	status.Embedded, status.Refused, status.Total = view.Ranking().Embedded()
	return status
}
