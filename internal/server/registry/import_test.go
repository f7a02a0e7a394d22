package registry

import (
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/replica"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// importAll returns each skill's outcome, or the code of its refusal.
func importAll(t testing.TB, s *Session, options ImportOptions, bundles ...*skill.Bundle) string {
	t.Helper()
	var outcomes []string
	var incoming []Incoming
	for _, b := range bundles {
		incoming = append(incoming, Incoming{Bundle: b})
	}
	for _, result := range must(s.Import(t.Context(), incoming, options)).Results {
		if result.Outcome == Refused {
			outcomes = append(outcomes, string(result.Code))
		} else {
			outcomes = append(outcomes, string(result.Outcome))
		}
	}
	return strings.Join(outcomes, " ")
}

func TestAnImportUpdatesWhatAnImportLastWrote(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *Session) {
		same(t, importAll(t, s, ImportOptions{}, bundle("a", "1", "z", "x", "B/empty", "")), "CREATED")
		position := s.Position()
		same(t, importAll(t, s, ImportOptions{}, bundle("a", "1", "B/empty", "", "z", "x")), "UNCHANGED")
		same(t, s.Position(), position)
		same(t, importAll(t, s, ImportOptions{}, bundle("a", "1", "z", "\x00\xff")), "UPDATED")
		same(t, must(s.File(t.Context(), must(s.View().Find("a")), "z")).Data, []byte{0, 0xff})
		refused(t, failure(s.File(t.Context(), must(s.View().Find("a")), "B/empty")), skill.NotFound)
		same(t, importAll(t, s, ImportOptions{}, bundle("A", "2")), "UPDATED")
		same(t, listing(s), map[string]string{"A": "2"})
	})
}

func TestAnImportReplacesOtherPeoplesWorkOnlyWithForce(t *testing.T) {
	ctx := t.Context()
	s := must(start(t, storetest.SQLite(t), Options{
		Options: replica.Options{LocalUser: true}, Seeds: shipping(1, "1"),
	}).Authenticate(""))
	importAll(t, s, ImportOptions{}, bundle("edited", "0"), bundle("archived", "1"))
	must(s.update(ctx, idOf(s, "edited"), nil, withBody("1")))
	must(s.do(ctx, skill.Archived, idOf(s, "archived")))
	create(t, s, skill.Commons, sample("written", "1"))

	for name, cause := range map[string]string{
		"edited": "edited in the registry", "written": "by local", "archived": "archived", "built-in": "is a built-in",
	} {
		before := listing(s)
		result := must(s.Import(ctx, []Incoming{{Bundle: bundle(name, "2")}}, ImportOptions{})).Results[0]
		refused(t, skill.Errorf(result.Code, "%s", result.Message), skill.Conflict, name, cause, "forcing replaces it")
		same(t, listing(s), before)

		same(t, importAll(t, s, ImportOptions{Force: true}, bundle(name, "2")), "UPDATED")
		same(t, importAll(t, s, ImportOptions{}, bundle(name, "3")), "UPDATED")
		same(t, listing(s)[name], "3")
	}
}

func TestAFileThatAgreesWithTheRegistryMayBeEditedAgain(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s, ctx := seeded(t, location, shipping(1, "1")), t.Context()
		importAll(t, s, ImportOptions{}, bundle("edited", "0"))
		must(s.update(ctx, idOf(s, "edited"), nil, withBody("1")))
		create(t, s, skill.Commons, sample("written", "1"))
		must(s.Promote(ctx, create(t, s, skill.Private, sample("promoted", "1")), Promotion{}))
		for _, name := range []string{"edited", "written", "promoted", "built-in"} {
			same(t, importAll(t, s, ImportOptions{DryRun: true}, bundle(name, "1")), "UNCHANGED")
			same(t, importAll(t, s, ImportOptions{}, bundle(name, "2")), "CONFLICT")
			history := actions(t, s, name)
			same(t, importAll(t, s, ImportOptions{}, bundle(name, "1")), "UNCHANGED")
			same(t, actions(t, s, name), history)
			same(t, importAll(t, s, ImportOptions{}, bundle(name, "2")), "UPDATED")
		}
	})
}

func TestForceBringsBackAnIdenticalArchivedSkill(t *testing.T) {
	s := local(t, storetest.SQLite(t))
	importAll(t, s, ImportOptions{}, bundle("a", "1"))
	id := must(s.do(t.Context(), skill.Archived, idOf(s, "a"))).Skill.ID
	same(t, importAll(t, s, ImportOptions{Force: true}, bundle("a", "1")), "UPDATED")
	same(t, idOf(s, "a"), id)
}

func TestARefusedSkillStopsNoOtherAndADryRunReportsTheSame(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *Session) {
		first, second, shadowing := bundle("first", ""), bundle("second", ""), bundle("shadowing", "")
		first.UserFacing, second.UserFacing, second.Slash, shadowing.Frontmatter = true, true, "first",
			`{"name":"other"}`
		bundles := []*skill.Bundle{
			first, bundle("escape", "", "ok", "x", "../up", "x"), bundle("First", ""), second, shadowing,
			bundle("huge", strings.Repeat("x", skill.MaxDocumentBytes)), bundle("nul\x00", ""),
			bundle("last", "", "f", "x"),
		}
		const want = "CREATED INVALID CONFLICT CONFLICT INVALID TOO_LARGE INVALID CREATED"
		same(t, importAll(t, s, ImportOptions{DryRun: true}, bundles...), want)
		same(t, must(s.Changes(t.Context(), 10, 0)), []skill.Change{})
		same(t, importAll(t, s, ImportOptions{}, bundles...), want)
		same(t, listing(s), map[string]string{"first": "", "last": ""})
	})
}

func TestAPrivateImportLeavesTheCommonsAlone(t *testing.T) {
	s := local(t, storetest.SQLite(t))
	shared := create(t, s, skill.Commons, sample("a", "team's"))
	same(t, importAll(t, s, ImportOptions{Target: Target{Private: true}}, bundle("a", "mine")), "CREATED")
	same(t, []string{listing(s)["a"], must(s.View().ByID(shared)).Body()}, []string{"mine", "team's"})
}

func TestImportingAnExportChangesNothing(t *testing.T) {
	s := local(t, storetest.SQLite(t))
	content := skill.Content{
		Name: "写 a Spec", Description: strings.Repeat("d", 2000), Body: "\n<!-- rule: r --> \r\n", UserOnly: true,
		ToolWhitelist: []string{"a b"},
	}
	saved := must(s.create(t.Context(), Target{}, content))
	read := must(skillmd.Parse(skillmd.Export(saved.Skill.Content()), "folder"))
	same(t, importAll(t, s, ImportOptions{}, &skill.Bundle{Content: read.Content}), "UNCHANGED")
	same(t, s.View().Version(), saved.Version)
}
