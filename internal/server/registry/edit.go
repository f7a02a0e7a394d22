package registry

import (
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// An edit is a new SKILL.md. It is parsed before the write, since that may be slow.
type edit struct {
	markdown []byte
	// name is the one that the text was given, in case it has none.
	name     string
	document *skillmd.Document
	invalid  error
}

func (s *Session) parseEdit(id, markdown string) edit {
	e := edit{markdown: []byte(markdown), name: "unnamed"}
	if sk, err := s.View().ByID(id); err == nil {
		e.name = sk.Name
	}
	e.document, e.invalid = skillmd.Parse(e.markdown, e.name)
	return e
}

// over returns the edit's content with the files of another, and with its name if the text has none.
func (e edit) over(old *skill.Content) (*skill.Content, error) {
	if e.invalid == nil && e.document.Name == e.name && old.Name != e.name {
		e.document, e.invalid = skillmd.Parse(e.markdown, old.Name)
	}
	if e.invalid != nil {
		return nil, e.invalid
	}
	if err := e.document.CheckSource(); err != nil {
		return nil, err
	}
	content := e.document.Content
	content.KeepFiles(old)
	return &content, nil
}
