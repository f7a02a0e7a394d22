package console

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type collectionRow struct {
	*skill.Collection
	Skills int
}

type collectionPage struct {
	collectionRow
	// Parts is nil unless its plugin has more than skills.
	Parts                 *catalog.Entry
	Sources               []skill.Source
	MayWrite, MayMaintain bool
	// AdminSettings says that the form has the settings that are for admins.
	AdminSettings bool
	URL           string
	// Idle says why each maintainer who cannot act cannot.
	Idle map[string]string
}

// Orphaned reports whether it has maintainers, and none can act.
func (p collectionPage) Orphaned() bool {
	return len(p.Idle) > 0 && len(p.Idle) == len(p.Maintainers())
}

// writable returns the collections that the caller may write.
func (v *visit) writable() []*skill.Collection {
	return slices.DeleteFunc(v.View().Collections().All(), func(c *skill.Collection) bool {
		return !v.mayWrite(c.Location())
	})
}

func listCollections(v *visit) error {
	page := struct {
		Rows      []collectionRow
		MayCreate bool
	}{MayCreate: v.MayDefine()}
	for _, c := range v.View().Collections().All() {
		page.Rows = append(page.Rows, collectionRow{c, v.View().Collections().View(c).Len()})
	}
	return v.render(http.StatusOK, "collections", "Collections", page)
}

func showCollection(v *visit) error {
	c, err := v.View().Collections().Named(v.r.PathValue("name"))
	if err != nil {
		return err
	}
	idle, err := v.Collections().IdleMaintainers(v.r.Context(), c)
	if err != nil && !skill.Is(err, skill.Unavailable) { // the rest of the page needs no database
		return err
	}
	return v.render(http.StatusOK, "collection", c.Name(), collectionPage{
		Idle:          idle,
		collectionRow: collectionRow{c, v.View().Collections().View(c).Len()},
		Parts:         v.View().Collections().PartsOf(c),
		Sources:       v.View().Collections().SourcesOf(c),
		MayWrite:      v.mayWrite(c.Location()) || v.mustPropose(c.Location()),
		MayMaintain:   v.RequireMaintainer(c) == nil,
		AdminSettings: v.IsAdmin() && c.ID != "",
		URL:           v.ownURL(),
	})
}

// Was is the settings as the form shows them.
func (p collectionPage) Was() string { return p.settings().Encode() }

func (p collectionPage) settings() url.Values {
	was := url.Values{"description": {p.Description}, "id": {p.ID.Key()}}
	if p.Visibility == skill.Members {
		was.Set("members-only", "on")
	}
	if p.Review {
		was.Set("review", "on")
	}
	if p.Required && p.AdminSettings {
		was.Set("required", "on")
	}
	if p.AllowExecutables && p.AdminSettings {
		was.Set("allow-executables", "on")
	}
	was.Set("managed-by", p.ManagedBy)
	return was
}

// changedSettings returns those that the user changed, so that a stale form undoes nobody else's change.
func changedSettings(v *visit) (s registry.CollectionSettings) {
	was, _ := url.ParseQuery(v.form.Get("was")) // a form without it changes all
	changed := func(field string) bool { return len(was) == 0 || was.Get(field) != v.form.Get(field) }
	if changed("description") {
		s.Description = new(v.form.Get("description"))
	}
	if changed("members-only") {
		s.Visibility = new(skill.Everyone)
		if v.form.Has("members-only") {
			s.Visibility = new(skill.Members)
		}
	}
	if changed("review") {
		s.Review = new(v.form.Has("review"))
	}
	if was.Get("required") != v.form.Get("required") { // only an admin's form has it
		s.Required = new(v.form.Has("required"))
	}
	if was.Get("allow-executables") != v.form.Get("allow-executables") {
		s.AllowExecutables = new(v.form.Has("allow-executables"))
	}
	if v.form.Has("managed-by") && changed("managed-by") {
		s.ManagedBy = new(v.form.Get("managed-by"))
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

func createCollection(v *visit) error {
	return v.showChanged(v.Collections().Create(v.r.Context(), v.form.Get("name"), changedSettings(v)))
}

// checkCollectionIsAsShown refuses a form of another collection of the same name,
// and one that would replace a setting which someone else has changed too.
func checkCollectionIsAsShown(v *visit) error {
	was, _ := url.ParseQuery(v.form.Get("was"))
	if len(was) == 0 {
		return nil
	}
	c, err := v.View().Collections().Named(v.r.PathValue("name"))
	if err != nil {
		return err
	}
	now := collectionPage{collectionRow: collectionRow{Collection: c}}.settings()
	if now.Get("id") != was.Get("id") {
		return errChanged("the collection")
	}
	for _, field := range []string{"description", "managed-by"} {
		typed := v.form.Get(field)
		if v.form.Has(field) && typed != was.Get(field) && now.Get(field) != was.Get(field) && now.Get(field) != typed {
			return errChanged("that setting")
		}
	}
	return nil
}

func updateCollection(v *visit) error {
	if err := checkCollectionIsAsShown(v); err != nil {
		return err
	}
	return v.showChanged(v.Collections().Update(v.r.Context(), v.r.PathValue("name"), changedSettings(v)))
}

func changeMember(v *visit) error {
	ctx := v.r.Context()
	name := v.r.PathValue("name")
	user := v.form.Get("user")
	if err := checkCollectionIsAsShown(v); err != nil {
		return err
	}
	switch {
	case v.form.Has("remove"):
		return v.showChanged(v.Collections().RemoveMember(ctx, name, user))
	case v.form.Has("promote"), v.form.Has("demote"):
		member := skill.Member{User: user, Maintainer: v.form.Has("promote")}
		return v.showChanged(v.Collections().ChangeMember(ctx, name, member))
	}
	if c, err := v.View().Collections().Named(name); err == nil && !v.form.Has("maintainer") &&
		slices.Contains(c.Maintainers(), strings.TrimSpace(user)) {
		return skill.Errorf(skill.Conflict, "that user is a maintainer already")
	}
	return v.showChanged(v.Collections().AddMember(ctx, name, skill.Member{
		User: user, Maintainer: v.form.Has("maintainer"),
	}))
}
