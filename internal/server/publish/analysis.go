package publish

import (
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// inlineBytes is the most text that is analyzed while the write lock is held: a few milliseconds' work.
const inlineBytes = 32 << 10

// Analyses holds those that were made for one write, before it took the lock.
type Analyses map[skill.ContentID]skill.Analysis

// Add analyzes a content.
func (a Analyses) Add(id skill.ContentID, c *skill.Content) { a[id] = catalog.Analyze(c) }

// of returns the analysis of a content, or fails as notAnalyzed.
func (a Analyses) of(id skill.ContentID, c *skill.Content) (skill.Analysis, error) {
	if _, ok := a[id]; !ok {
		if c.TextBytes() > inlineBytes {
			return skill.Analysis{}, notAnalyzed{id, c}
		}
		a.Add(id, c)
	}
	return a[id], nil
}

// notAnalyzed rolls a write back, so that a large content is analyzed while others may write.
type notAnalyzed struct {
	id      skill.ContentID
	content *skill.Content
}

func (notAnalyzed) Error() string { return "the content has not been analyzed" }
