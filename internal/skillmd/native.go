package skillmd

import "github.com/skillgraph/skillgraph/internal/skill"

// Native writes the SKILL.md that a harness reads for itself. Its body is the delivered procedure.
// Unlike an export it leaves the values under metadata as they are, since installers obey some, such as internal: true.
func Native(content skill.Content, delivery *skill.Delivery) []byte {
	document, _ := NativeWithKeys(content, delivery)
	return document
}

// NativeWithKeys is Native, and also returns the frontmatter that it wrote.
func NativeWithKeys(content skill.Content, delivery *skill.Delivery) (document []byte, frontmatter map[string]any) {
	stored := tidyBody(content.Body)
	content.Description, content.Body = skill.Visible(content.Description), tidyBody(delivery.Procedure())
	f := ownFields(&content)
	if content.Body != stored {
		f.metadata[keyRendered] = "true"
	}
	return f.writeStandard(&content), f.top
}
