package search

// Meaning is a task's vector, and the baseline of the model that made it.
type Meaning struct {
	Task     *Vector
	Baseline *Baseline
	// SkipExamples leaves out the vectors of examples, for a task that is part of one.
	SkipExamples bool
}

// A meaning compares vectors with a task's. The zero value finds nothing embedded.
type meaning struct {
	task *Vector
	// unrelated is the cosine that the task has with a text on another subject.
	unrelated float64
	// An embedded document scores wordsShare of what its words earn, plus weight times its nearness, plus offset.
	wordsShare, weight, offset float64
	skipExamples               bool
}

// weighMeaning decides how far to trust meaning, once words have been scored.
// The decision is the same for every document, so it favours neither long nor short ones.
func (x Index[T]) weighMeaning(m *Meaning, w *workspace, typed bool) meaning {
	if m == nil {
		return meaning{}
	}
	unrelated, ok := m.Baseline.Cosine(m.Task)
	if !ok || unrelated > sameCosine {
		return meaning{}
	}
	weighed := meaning{task: m.Task, unrelated: unrelated, skipExamples: m.SkipExamples}
	if typed {
		return weighed.forPrompt(m.Baseline, x.Len())
	}
	var best float32
	var percents int
	for i, p := range x.parts {
		for slot := range p.members {
			if p.has(slot) {
				best = max(best, w.scores[i][slot])
				percents += p.members[slot].coverage
			}
		}
	}
	coverage := float64(percents) / float64(100*max(1, x.Len()))
	sureness := min(1, float64(best)/sureScore)
	weighed.wordsShare = 1 - (minMeaning + (maxMeaning-minMeaning)*coverage*coverage)
	weighed.weight = nearnessWorth * m.Baseline.stretch(unrelated) * (1 - weighed.wordsShare*sureness*sureness)
	return weighed
}

// forPrompt weighs meaning for what a person typed. The nearer that is to chatter, the less every document scores.
func (m meaning) forPrompt(b *Baseline, documents int) meaning {
	cosine, ok := b.chatterCosine(m.task)
	if !ok {
		return meaning{}
	}
	stretch := b.stretch(m.unrelated)
	m.wordsShare, m.weight = typedWordsShare, stretch
	m.offset = chatterWorth*(usualChatter-stretch*m.nearness(cosine)) - crowdCost*(1-smallness(documents))
	return m
}

// similarity is a task's cosine with a member, moved towards that with its examples if those are nearer.
func (m *member[T]) similarity(task *meaning) (float64, bool) {
	whole, ok := task.similarity(&m.vectors[Whole])
	if !ok || m.examples == nil || task.skipExamples {
		return whole, ok
	}
	if taught, ok := task.similarity(&m.vectors[Examples]); ok && taught > whole {
		return whole + examplesPull*(taught-whole), true
	}
	return whole, true
}

func (m *meaning) similarity(c *cell) (float64, bool) {
	if m.task == nil {
		return 0, false
	}
	return m.task.Cosine(c.Load())
}

// nearness puts a cosine on a scale that models share: 0 is unrelated, and 1 the same.
func (m *meaning) nearness(similarity float64) float64 {
	return min(1, max(0, similarity-m.unrelated)/(1-m.unrelated))
}

// shares returns how much a document's words count, and what its meaning earns.
// Without a vector the words count in full, so it competes fairly with those that have one.
func (m *meaning) shares(similarity float64, embedded bool) (words, earned float64) {
	if !embedded {
		return 1, 0
	}
	return m.wordsShare, m.weight*m.nearness(similarity) + m.offset
}
