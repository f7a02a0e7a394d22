package console

import (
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
	// Collections is empty if there is no choice. Scope is nil unless the page shows what an agent would get.
	Collections []*skill.Collection
	Scope       *skill.Scope
	Warnings    []skill.ScopeProblem

	// Named is a page of the skills that pass the filter.
	Named pager
	// Matches is nil unless the text is tried as a task too. Unmatchable says that no task finds the skills asked for.
	Matches     *matches
	Unmatchable bool
	MayTeach    bool
}

// With returns the page's address with one field changed.
func (p libraryPage) With(field string, value any) string {
	form := maps.Clone(p.Form)
	form.Set(field, fmt.Sprint(value))
	if value == "" {
		form.Del(field)
	}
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
	page.Fresh = len(page.Form) == 0 && hasOnlyBuiltIns(v)
	page.MayTeach = v.User != "" && !v.ReadOnly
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

// useScope puts in use one collection alone, or the scope in the page's address, or else all that the caller sees.
func useScope(v *visit, page *libraryPage) (err error) {
	if name := page.Form.Get("collection"); name != "" {
		v.follows = skill.Alone(name)
	} else if v.follows, err = gate.Scope(page.Form); err != nil {
		return err
	} else if v.follows.IsDefault() && !page.Form.Has("agent") {
		v.followEverywhere()
		v.UseEverywhere()
		return nil
	} else {
		page.Scope = v.follows
	}
	err = v.Use(v.r.Context(), v.follows)
	page.Warnings = v.View().Warnings()
	return err
}

// followEverywhere has the page hear of changes in as many of the caller's collections as a scope holds.
func (v *visit) followEverywhere() {
	v.follows = &skill.Scope{}
	all := v.View().Collections().All()
	for _, c := range all[:min(len(all), skill.MaxScopeCollections)] {
		v.follows.Collections = append(v.follows.Collections, c.Name())
	}
}

// searchLibrary finds the text among names, and tries it as a task.
func searchLibrary(v *visit, page *libraryPage) (err error) {
	const aboveMatches, withoutMatches = 8, 20
	chosen := kinds[max(0, slices.IndexFunc(kinds, func(k kind) bool { return k.Value == page.Form.Get("kind") }))]
	filter := chosen.filter
	filter.Author = page.Form.Get("author")
	byName := filter
	byName.Name = skill.Shorten(page.Task, skill.MaxNameLength)
	options := catalog.ListOptions{Archived: page.Archived, IncludeUserOnly: true, Filter: &byName}
	found, err := v.View().Filtered(options)
	if err != nil {
		return err
	}
	page.Named = newPager(found, v.number("page"), page.Task == "")
	page.Unmatchable = page.Archived || filter.UserOnly != nil
	if page.Task == "" || page.Unmatchable || page.Form.Has("page") {
		return nil
	}
	fitting := fewFitting
	if page.Scope != nil {
		fitting = offered
	}
	page.Matches, err = matchTask(v, catalog.MatchOptions{Task: page.Task, First: fitting, Filter: filter})
	if err != nil {
		return err
	}
	page.Named.Rows = found[:min(len(found), withoutMatches)]
	if len(page.Matches.Offered) > 0 {
		page.Named.Rows = found[:min(len(found), aboveMatches)]
	}
	return nil
}
