package search

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Topic is some tasks on one subject.
type Topic struct {
	// Words are up to three that most of them have.
	Words []string
	Tasks []string
}

// A subject is the stems of a task that are no filler, with its word for each. The mark of a masked credential is none.
type subject map[term]string

func subjectOf(t *tokenizer, task string) subject {
	s := subject{}
	t.scan(strings.ReplaceAll(task, "[masked]", ""), func(o occurrence) {
		if o.term.kind() == stem && !filler()[o.term] && len(o.first) > 1 && o.first[0] > '9' {
			s[o.term] = strings.ToLower(o.first)
		}
	})
	return s
}

// HasSubject reports whether a text says more than chatter does.
func HasSubject(text string) bool { return len(subjectOf(newTokenizer(), text)) > 0 }

// Topics groups tasks. Each group has those that are left with the word that most of them share.
// It returns the largest few.
func Topics(tasks []string, limit int) (topics []Topic) {
	t := newTokenizer()
	subjects := make([]subject, len(tasks))
	left := map[term]int{}
	for i, task := range tasks {
		subjects[i] = subjectOf(t, task)
		for stem := range subjects[i] {
			left[stem]++
		}
	}
	for len(topics) < limit && len(left) > 0 {
		shared := slices.MinFunc(slices.Collect(maps.Keys(left)), byCount(left))
		topic := Topic{}
		counts := map[term]int{}
		words := subject{}
		for i, s := range subjects {
			if s[shared] == "" {
				continue
			}
			topic.Tasks = append(topic.Tasks, tasks[i])
			subjects[i] = nil
			maps.Copy(words, s)
			for stem := range s {
				counts[stem]++
				left[stem]--
				if left[stem] == 0 {
					delete(left, stem)
				}
			}
		}
		for _, stem := range slices.SortedFunc(maps.Keys(counts), byCount(counts)) {
			if len(topic.Words) < 3 && 2*counts[stem] > len(topic.Tasks) {
				topic.Words = append(topic.Words, words[stem])
			}
		}
		topics = append(topics, topic)
	}
	return topics
}

// byCount orders terms by their counts, highest first.
func byCount(counts map[term]int) func(a, b term) int {
	return func(a, b term) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
}
