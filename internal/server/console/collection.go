package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type collectionRow struct {
	*skill.Collection
	Skills int
}

type collectionPage struct {
	collectionRow
	Sources               []skill.Source
	MayWrite, MayMaintain bool
	URL                   string
}

// writable returns the collections that the caller may write.
func (v *visit) writable() []*skill.Collection {
	return slices.DeleteFunc(v.View().Collections(), func(c *skill.Collection) bool { return !v.MayWrite(c.Location()) })
}

func (v *visit) collections() error {
	page := struct {
		Rows      []collectionRow
		MayCreate bool
	}{MayCreate: v.MayDefine()}
	for _, c := range v.View().Collections() {
		page.Rows = append(page.Rows, collectionRow{c, v.View().Of(c).Len()})
	}
	return v.render(http.StatusOK, "collections", "Collections", page)
}

func (v *visit) showCollection() error {
	c, err := v.View().Collection(v.r.PathValue("name"))
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "collection", c.Name(), collectionPage{
		collectionRow: collectionRow{c, v.View().Of(c).Len()}, Sources: v.View().SourcesOf(c),
		MayWrite: v.MayWrite(c.Location()) || v.mustPropose(c.Location()), MayMaintain: v.MayMaintain(c), URL: v.ownURL(),
	})
}

// Was is the settings as the form shows them.
func (p collectionPage) Was() string {
	was := url.Values{"description": {p.Description}}
	if p.Visibility == skill.Members {
		was.Set("members-only", "on")
	}
	if p.Review {
		was.Set("review", "on")
	}
	return was.Encode()
}

// settings returns those that the user changed, so that a stale form undoes nobody else's change.
func (v *visit) settings() (s registry.CollectionSettings) {
	was, _ := url.ParseQuery(v.form.Get("was")) // a form without it changes all
	changed := func(field string) bool { return len(was) == 0 || was.Get(field) != v.form.Get(field) }
	if changed("description") {
		s.Description = new(v.form.Get("description"))
	}
	if changed("members-only") {
		s.Visibility = new(map[bool]skill.Visibility{true: skill.Members, false: skill.Everyone}[v.form.Has("members-only")])
	}
	if changed("review") {
		s.Review = new(v.form.Has("review"))
	}
	return s
}

func (v *visit) showChanged(c *skill.Collection, err error) error {
	if err != nil {
		return err
	}
	if !c.VisibleTo(v.Viewer()) { // the caller has just left it
		return v.done("/collections")
	}
	return v.done("/collections/" + url.PathEscape(c.Name()))
}

func (v *visit) createCollection() error {
	return v.showChanged(v.CreateCollection(v.r.Context(), v.form.Get("name"), v.settings()))
}

func (v *visit) updateCollection() error {
	return v.showChanged(v.UpdateCollection(v.r.Context(), v.r.PathValue("name"), v.settings()))
}

func (v *visit) changeMember() error {
	ctx, name, user := v.r.Context(), v.r.PathValue("name"), v.form.Get("user")
	if v.form.Has("remove") {
		return v.showChanged(v.RemoveMember(ctx, name, user))
	}
	if c, err := v.View().Collection(name); err == nil && !v.form.Has("maintainer") && !v.form.Has("demote") && slices.Contains(c.Maintainers(), strings.TrimSpace(user)) {
		return skill.Errorf(skill.Conflict, "that user is a maintainer already")
	}
	return v.showChanged(v.AddMember(ctx, name, skill.Member{User: user, Maintainer: v.form.Has("maintainer")}))
}
