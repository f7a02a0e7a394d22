package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

type peoplePage struct {
	Users []skill.User
	Roles []skill.Role
	// Asked is the user whom the admin is about to disable, and Shown the one whose Leftovers these are.
	Asked, Shown string
	Leftovers    []skill.Leftover
	SignOn       bool
}

func showPeople(v *visit) error {
	users, err := v.Accounts().Users(v.r.Context())
	if err != nil {
		return err
	}
	page := peoplePage{
		Users: users, Roles: []skill.Role{skill.Reader, skill.Editor, skill.Admin}, Asked: v.form.Get("disable"),
		SignOn: v.options.Provider != nil,
	}
	page.Shown = cmp.Or(page.Asked, v.form.Get("disabled"))
	if page.Shown != "" {
		if page.Leftovers, err = v.Accounts().Leftovers(v.r.Context(), page.Shown); err != nil {
			return err
		}
	}
	return v.render(http.StatusOK, "people", "People", page)
}

func changeUser(v *visit) error {
	change := skill.UserChange{Stamp: v.form.Get("stamp")}
	next := "/people"
	switch {
	case v.form.Has("subject") && !v.form.Has("confirm"):
		return askToLink(v)
	case v.form.Has("subject"):
		change.Link = &skill.Identity{Subject: strings.TrimSpace(v.form.Get("subject"))}
		change.TakenFrom = new(v.form.Get("taken-from"))
	case v.form.Get("role") == "groups":
		change.RoleFromGroups = true
	case v.form.Has("role"):
		change.Role = new(skill.Role(v.form.Get("role")))
	case v.form.Has("disable"):
		change.Disabled = new(true)
		next += "?disabled=" + url.QueryEscape(v.form.Get("user"))
	default:
		change.Disabled = new(false)
	}
	user, err := v.Accounts().UpdateUser(v.r.Context(), v.form.Get("user"), change)
	if err != nil {
		return err
	}
	if user.Name == v.User && change.Role != nil && *change.Role != skill.Admin { // who may no longer see this page
		next = "/"
	}
	return v.done(next)
}

// A linkPage asks before a subject signs in as a user.
type linkPage struct {
	*skill.User
	Subject string
	// Holder is the other user whom the subject signs in as now; empty if there is none.
	Holder string
}

func askToLink(v *visit) error {
	users, err := v.Accounts().Users(v.r.Context())
	if err != nil {
		return err
	}
	at := slices.IndexFunc(users, func(u skill.User) bool { return u.Name == v.form.Get("user") })
	if at < 0 {
		return skill.Errorf(skill.NotFound, "no user is named %s", skill.Quote(v.form.Get("user")))
	}
	page := linkPage{User: &users[at], Subject: strings.TrimSpace(v.form.Get("subject"))}
	for _, other := range users {
		if page.Subject != "" && other.Identity.Subject == page.Subject && other.Name != page.Name {
			page.Holder = other.Name
		}
	}
	return v.render(http.StatusOK, "link", "Link "+page.Name, page)
}
