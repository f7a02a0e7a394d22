package console

import (
	"encoding/json"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/server/report"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

type skillPage struct {
	*catalog.Entry
	Agent    bool
	MayWrite bool
	// MayPropose is set where MayWrite is not.
	MayPropose, IsProposal bool
	// Destinations are the collections that it may be moved, promoted or proposed to.
	Destinations []*skill.Collection
	// Earlier says that this is a revision asked for by number, which cannot be acted on.
	Earlier    bool
	References []catalog.Reference
	// ReferencedBy are the skills that refer to it, of which RequiredBy require it and MentionedBy do not.
	ReferencedBy, RequiredBy, MentionedBy []*catalog.Entry
	// Source is the SKILL.md, if that is asked for in place of the instructions.
	Source string
	// SaveNotices say what a save did beside saving.
	SaveNotices []string
	// MayDeprecate includes by a proposal.
	MayDeprecate, MayRecall bool
	// MayTeach includes by a proposal. Counted says that the caller may read usage.
	MayTeach, Counted bool
	// Manager is the only user who writes the skill, if that is not the caller.
	Manager string
	// Home is its collection. URL is the server's own.
	Home *skill.Collection
	URL  string
	// MayEditFiles includes by a proposal, and those of a proposal.
	MayEditFiles bool
	SeesAudit    bool
	// MayReport says that the caller may tell its maintainers what fails, and Reported that they just have.
	MayReport, Reported bool
	Reports             *report.Page
}

// Tree is its bundled files, by folder.
func (p *skillPage) Tree() []*fileNode {
	return fileTree(p.Files, func(path string) string { return p.Address("/files/" + path) })
}

// UseName is the name that finds it from any repository, and that no collection has.
func (p *skillPage) UseName() string { return skill.RefIn(p.Collection.Name(), p.Slug()).String() }

// Address leads to a page under the skill's own, with some query.
// It names the revision only for an earlier one, which must not lead to today's.
func (p *skillPage) Address(under string, query ...string) string {
	if p.Earlier {
		query = append(query, fmt.Sprint("revision=", p.Number))
	}
	return (&url.URL{Path: skillPath(p.ID) + under, RawQuery: strings.Join(query, "&")}).String()
}

// A key is one of the frontmatter that has no field of its own.
type key struct {
	Name, Value string
	// Folded says that it holds only what an import recorded.
	Folded bool
}

// Keys returns them all, since agents that read the skill as a file get them.
func (p *skillPage) Keys() (keys []key) {
	frontmatter := p.Frontmatter.Object()
	for _, name := range slices.Sorted(maps.Keys(frontmatter)) {
		text, isText := frontmatter[name].(string)
		if !isText {
			encoded, _ := skill.NewJSON(frontmatter[name]) // it was decoded from JSON
			text = string(encoded)
		}
		keys = append(keys, key{name, text, name == "metadata" && p.isLayoutAlone(frontmatter[name])})
	}
	return keys
}

// isLayoutAlone reports whether metadata is a layout as an import writes one, with nothing else in it.
func (p *skillPage) isLayoutAlone(metadata any) bool {
	keys, _ := metadata.(map[string]any)
	layout, recorded := p.Layout()
	written, _ := json.Marshal(layout) // of plain values
	return recorded && len(keys) == 1 && keys[skill.LayoutKey] == string(written)
}

// notices are what the address of a skill's page can ask it to say.
var notices = map[string]string{
	"merged":     "Someone else saved while you were editing. They changed other lines, so both changes are here.",
	"credential": "The saved text has what looks like a credential. If it is one, revoke it, take it out, and purge this revision.",
	"comments":   sentence(skillmd.CommentsDropped),
}

func skillPath(id string) string { return "/skills/" + id }

func newSkillPage(v *visit, e *catalog.Entry) *skillPage {
	page := &skillPage{
		Entry: e, Agent: v.form.Get("audience") == "agent", Earlier: v.r.URL.Query().Get("revision") != "",
	}
	page.IsProposal = skill.IsProposalID(e.ID)
	if !page.Earlier && !page.IsProposal {
		page.MayWrite = v.mayWrite(e.Location)
		page.MayPropose = v.mustPropose(e.Location) && !e.Archived()
		page.MayRecall = v.mayRecall(e.Location)
		page.MayTeach = v.mayKeepUp(e.Skill, skill.Taught) && !e.Archived() && !e.UserOnly && !e.IsParts()
		if c := v.View().Collections().At(e.Location); e.Owner == "" && c.ClosedTo(v.User) {
			page.Manager = c.ManagedBy
		}
	}
	if page.MayWrite && !e.Archived() && !e.IsParts() {
		page.Destinations = v.destinations(e)
	}
	page.MayEditFiles = (page.MayWrite || page.MayPropose) && !e.Archived() || v.mayEditProposal(e)
	page.Home, page.URL = v.View().Collections().At(e.Location), v.ownURL()
	page.SeesAudit = v.IsAdmin() && v.AuditHours() > 0 && !page.IsProposal && e.Owner == ""
	for _, name := range skill.Distinct(v.form["notice"]) {
		page.SaveNotices = skill.Distinct(append(page.SaveNotices, notices[name]))
	}
	page.MayDeprecate = (page.MayWrite || page.MayPropose) && !e.Archived() && !e.IsParts()
	page.Counted = v.User != "" && !page.IsProposal
	page.References = v.View().Graph().References(e)
	page.ReferencedBy = v.View().Graph().ReferencedBy(e)
	page.RequiredBy, page.MentionedBy = v.View().Graph().ByNeed(page.ReferencedBy, e.Skill)
	return page
}

// HTML is its instructions, for the audience that was asked for.
func (p *skillPage) HTML() template.HTML {
	audience := skill.CLI
	if p.Agent {
		audience = skill.Agent
	}
	return renderMarkdown(p.Instructions(audience), p, ".")
}

// fetch returns the skill that the address names, even an archived one, and has the page follow its collection.
func (v *visit) fetch() (*catalog.Entry, error) {
	ref := v.r.PathValue("ref")
	e, err := gate.Fetch(v.r, v.Session, ref)
	if skill.Is(err, skill.NotFound) && !v.form.Has("revision") {
		if archived, notFound := v.View().WithoutHints().FindArchived(ref); notFound == nil {
			e, err = archived, nil
		} else if gone, notFound := v.History(v.r.Context(), ref, 0, 0); notFound == nil && gone.Deleted() {
			err = errGone(gone.Skill)
		}
	}
	if err == nil {
		v.follow(e.Location)
	}
	return e, err
}

// follow has the page hear of changes at a location. Without a scope it hears of the commons and the private layer.
func (v *visit) follow(l skill.Location) {
	if l.Collection != "" {
		v.follows = skill.Alone(l.Collection.Name())
	}
}

func errGone(gone *skill.Skill) error {
	if gone.Purged() {
		return skill.Errorf(skill.NotFound, "%q was purged by %s", gone.Name, gone.PurgedBy)
	}
	return skill.Errorf(skill.NotFound, "%q was deleted by %s", gone.Name, gone.Author)
}

func showSkill(v *visit) error {
	e, err := v.fetch()
	if skill.Is(err, skill.Recalled) {
		return v.showRecalled(err)
	} else if err != nil {
		return err
	}
	page := newSkillPage(v, e)
	v.Audit().Delivered(e.Skill)
	if !page.IsProposal {
		page.MayReport = v.RequireReach(e.Location) == nil && e.Owner == ""
		page.Reported = v.form.Has("reported")
		if page.Reports, err = reportsOf(v, e); err != nil {
			return err
		}
	}
	if v.form.Get("view") == "source" {
		page.Source = string(skillmd.Format(e.Content()))
	}
	return v.render(http.StatusOK, "skill", e.Name, page)
}

func unarchiveSkill(v *visit) error {
	return v.submit(registry.Change{Action: skill.Unarchived})
}
