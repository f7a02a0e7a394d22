package catalog

import (
	"cmp"
	"encoding/base64"
	"iter"
	"slices"
	"sort"
	"sync"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// ListOptions selects a page of skills.
type ListOptions struct {
	First           int
	After           string
	Archived        bool
	IncludeUserOnly bool
	// Filter, if set, also changes the order: see Filtered.
	Filter *skill.Filter
	// WithDescriptions says that whole descriptions are to be sent, so that very long ones end the page early.
	WithDescriptions bool
	// MaxBytes, if set, ends the page once its skills' texts come to that.
	MaxBytes int
}

// pageDescriptionBytes is some twenty times what the descriptions of a full page usually take.
const pageDescriptionBytes = 8 << 20

// List is one page of skills. It is gathered only when asked for: most callers want the version alone.
type List struct {
	view    *View
	options ListOptions
	after   string
	// chosen, if it is not nil, holds all the skills to page through, in order of key.
	chosen []*Entry
	key    func(*Entry) string

	gather sync.Once
	nodes  []*Entry
	more   bool
}

// PageInfo says how to get the next page.
type PageInfo struct {
	HasNextPage bool
	EndCursor   *string
}

// List returns a page of skills in order of name.
func (v *View) List(options ListOptions) (*List, error) {
	if err := CheckCount(options.First, skill.MaxPage); err != nil {
		return nil, err
	}
	const longestCursor = 8 * skill.MaxNameLength
	after, err := base64.RawURLEncoding.DecodeString(options.After[:min(len(options.After), longestCursor)])
	if err != nil {
		return nil, skill.Errorf(skill.Invalid, "after: %s is not a cursor; pass a page's endCursor",
			skill.Quote(options.After))
	}
	list := &List{view: v, options: options, after: string(after), key: (*Entry).sortKey}
	if options.Filter != nil {
		list.chosen, list.key, err = v.filter(options)
		list.options.IncludeUserOnly = true // the filter has decided
	}
	return list, err
}

// ListUsing returns a page of the live skills that use the name of a tool, rule or schema, user-only ones included.
func (gr Graph) ListUsing(kind skill.Kind, name string, first int, after string) (*List, error) {
	return gr.view.ListOf(gr.Using(kind, name), first, after)
}

// ListOf returns a page of some skills, in order of name.
func (v *View) ListOf(chosen []*Entry, first int, after string) (*List, error) {
	list, err := v.List(ListOptions{First: first, After: after, IncludeUserOnly: true})
	if err == nil {
		list.chosen, list.key = sortByName(append([]*Entry{}, chosen...)), (*Entry).graphKey
	}
	return list, err
}

// Chosen is how many skills were gathered to make the list: none, unless it has a filter or came from ListOf.
func (l *List) Chosen() int { return len(l.chosen) }

// CheckCount checks how many results a caller asks for.
func CheckCount(first, limit int) error {
	switch {
	case first < 0:
		return skill.Errorf(skill.Invalid, "asked for %d results; the number cannot be negative", first)
	case first > limit:
		return skill.Errorf(skill.TooLarge, "asked for %d results; the limit is %d", first, limit)
	}
	return nil
}

// Version is that of everything the caller sees, whatever the page.
func (l *List) Version() string { return l.view.Version() }

// ContentDigest is that of everything the caller sees, whatever the page.
func (l *List) ContentDigest() string { return l.view.ContentDigest() }

// Mark lets a caller ask later what has changed since.
func (l *List) Mark() string { return l.view.Mark().String() }

// TotalCount is the number of skills on all pages.
func (l *List) TotalCount() (count int) {
	switch {
	case l.chosen != nil:
		return len(l.chosen)
	case l.options.Archived:
		for e := range l.view.all(true, "") {
			if l.includes(e) {
				count++
			}
		}
		return count
	case l.options.IncludeUserOnly:
		return l.view.totals.count
	}
	return l.view.totals.count - l.view.totals.unlisted
}

// Nodes is the skills on this page.
func (l *List) Nodes() []*Entry {
	l.gather.Do(func() {
		size, limit := 0, cmp.Or(l.options.MaxBytes, pageDescriptionBytes)
		for e := range l.rest() {
			if !l.includes(e) {
				continue
			}
			l.more = len(l.nodes) == l.options.First || size > limit
			if l.more {
				return
			}
			if l.options.MaxBytes > 0 {
				size += e.Size()
			} else if l.options.WithDescriptions {
				size += len(e.Description)
			}
			l.nodes = append(l.nodes, e)
		}
	})
	return l.nodes
}

// PageInfo says how to get the next page.
func (l *List) PageInfo() PageInfo {
	nodes := l.Nodes()
	info := PageInfo{HasNextPage: l.more}
	if len(nodes) > 0 {
		key := l.key(nodes[len(nodes)-1])
		info.EndCursor = new(base64.RawURLEncoding.EncodeToString([]byte(key)))
	}
	return info
}

// rest yields the skills after the cursor.
func (l *List) rest() iter.Seq[*Entry] {
	if l.chosen == nil {
		return l.view.all(l.options.Archived, l.after)
	}
	start := sort.Search(len(l.chosen), func(i int) bool { return l.key(l.chosen[i]) > l.after })
	return slices.Values(l.chosen[start:])
}

func (l *List) includes(e *Entry) bool { return l.options.IncludeUserOnly || !e.unlisted }
