package skillmd

import "github.com/skillgraph/skillgraph/internal/skill"

// Native returns the SKILL.md that a harness reads for itself, with procedure as its body, and its frontmatter.
// Unlike an export it leaves the values under metadata as they are, since installers obey some, such as internal: true.
func Native(content skill.Content, procedure string) (document []byte, frontmatter map[string]any) {
	stored := tidyBody(content.Body)
	content.Description = skill.Visible(content.Description)
	content.Body = tidyBody(procedure)
	f := ownFields(&content)
	if content.Body != stored {
		f.metadata[keyRendered] = "true"
	}
	return f.writeStandard(&content), f.top
}
