package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A kind is a choice in the library's filter.
type kind struct {
	Value, Label string
	filter       skill.Filter
}

var kinds = []kind{
	{"", "All kinds", skill.Filter{}},
	{"slash", "Slash commands", skill.Filter{UserFacing: new(true)}},
	{"user-only", "User only", skill.Filter{UserOnly: new(true)}},
	{"files", "With files", skill.Filter{HasFiles: new(true)}},
	{"private", "Private", skill.Filter{Private: new(true)}},
	{"built-in", "Built-in", skill.Filter{BuiltIn: new(true)}},
}

type libraryPage struct {
	// Form has the fields that are not empty.
	Form     url.Values
	Task     string
	Archived bool
	Kinds    []kind
	// Fresh says that nobody has added a skill yet.
	Fresh bool
	URL   string
	// Collections is empty if there is no choice. Scope is nil unless the page is under one of several parts.
	Collections []*skill.Collection
	Scope       *skill.Scope
	Warnings    []skill.ScopeProblem

	// Named is a page of the skills that pass the filter, and Elsewhere some of those in the other collections.
	Named     pager
	Elsewhere []*catalog.Entry
	// Matches is nil unless the text is tried as a task too.
	Matches *matches
}

// With returns the page's address with one field changed.
func (p libraryPage) With(field string, value any) string {
	form := maps.Clone(p.Form)
	form.Set(field, fmt.Sprint(value))
	return "/?" + form.Encode()
}

// InScope reports whether the page's scope has a collection.
func (p libraryPage) InScope(name string) bool {
	return p.Scope != nil && slices.Contains(p.Scope.Collections, name)
}

func showLibrary(v *visit) (err error) {
	page := libraryPage{
		Task: strings.TrimSpace(v.form.Get("q")), Archived: v.form.Has("archived"), Kinds: kinds, URL: v.ownURL(),
		Form: url.Values{},
	}
	for field, values := range v.form {
		if values[0] != "" || field == "archived" {
			page.Form[field] = values
		}
	}
	if err := useScope(v, &page); err != nil {
		return err
	}
	page.Collections = v.View().Collections().All()[1:]
	page.Fresh = len(page.Collections) == 0 && len(page.Form) == 0 && hasOnlyBuiltIns(v)
	if err := searchLibrary(v, &page); err != nil {
		return err
	}
	return v.render(http.StatusOK, "library", "Library", page)
}

func hasOnlyBuiltIns(v *visit) bool {
	for e := range v.View().Skills() {
		if e.Origin == skill.UserWritten {
			return false
		}
	}
	return true
}

// useScope narrows the page to one collection alone, or else to the scope in its address.
func useScope(v *visit, page *libraryPage) (err error) {
	if name := page.Form.Get("collection"); name != "" {
		v.follows = skill.Alone(name)
	} else if v.follows, err = gate.Scope(page.Form); err != nil {
		return err
	} else if v.follows.IsDefault() {
		v.follows = nil
	} else {
		page.Scope = v.follows
	}
	err = v.Use(v.r.Context(), v.follows)
	page.Warnings = v.View().Warnings()
	return err
}

// searchLibrary finds the text among names, and unless the list is narrowed, tries it as a task.
func searchLibrary(v *visit, page *libraryPage) (err error) {
	const besideMatches = 20
	chosen := kinds[max(0, slices.IndexFunc(kinds, func(k kind) bool { return k.Value == page.Form.Get("kind") }))]
	options := catalog.ListOptions{Archived: page.Archived, IncludeUserOnly: true, Filter: &chosen.filter}
	options.Filter.Name = skill.Shorten(page.Task, skill.MaxNameLength)
	options.Filter.Author = page.Form.Get("author")
	found, err := v.View().Filtered(options)
	if err != nil {
		return err
	}
	page.Named = newPager(found, v.number("page"), page.Task == "")
	if page.Task == "" {
		return nil
	}
	if v.follows == nil && !skill.ParseRef(page.Task).Qualified {
		page.Elsewhere = findElsewhere(v, page.Collections, options, besideMatches)
	}
	if page.Archived || cmp.Or(chosen.Value, options.Filter.Author, page.Form.Get("page")) != "" {
		return nil
	}
	page.Named.Rows = found[:min(len(found), besideMatches)]
	page.Matches, err = matchTask(v, page.Task)
	return err
}

func findElsewhere(
	v *visit, collections []*skill.Collection, options catalog.ListOptions, limit int,
) (found []*catalog.Entry) {
	for _, c := range collections {
		more, _ := v.View().Collections().View(c).Filtered(options) // the same filter has just passed
		found = append(found, more...)
		if len(found) >= limit {
			return found[:limit]
		}
	}
	return found
}
