package skillmd

import "github.com/skillgraph/skillgraph/internal/skill"

// Native writes the SKILL.md that a harness reads for itself: an export whose body is the delivered procedure.
func Native(content skill.Content, delivery *skill.Delivery) []byte {
	content.Description, content.Body = skill.Visible(content.Description), tidyBody(delivery.Procedure())
	return Export(&content)
}
