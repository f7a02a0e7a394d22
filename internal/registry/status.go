package registry

// Status is how the server is doing, as one caller may know it.
type Status struct {
	Release    string
	DatabaseUp bool
	// Embeddings is nil without an embedding model.
	Embeddings *EmbeddingStatus
}

// EmbeddingStatus says how far matching by meaning is ready.
type EmbeddingStatus struct {
	Model           string
	EndpointUp      bool
	Embedded, Total int
}

// Status reports on the server.
func (s *Session) Status() *Status {
	return &Status{Release: s.registry.options.Release, DatabaseUp: s.registry.Health().DatabaseUp}
}
