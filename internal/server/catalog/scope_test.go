package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A world is a registry with three collections, of which only ada and admins see "secret",
// and every revision that was written.
type world struct {
	*Snapshot
	heads     map[string]skill.Skill
	revisions map[skill.Pin]skill.Skill
}

var (
	teams = []skill.Collection{
		{ID: "pay.1", Visibility: skill.Everyone}, {ID: "ios.1", Visibility: skill.Everyone},
		{ID: "secret.1", Visibility: skill.Members, Members: []skill.Member{{User: "ada"}}},
	}
	locations = []skill.Location{
		{}, {Collection: "pay.1"}, {Collection: "ios.1"}, {Collection: "secret.1"}, {Owner: "ada"},
	}
	slugs = []string{"deploy", "invoice", "kernel", "garden"}
)

func newWorld(skills ...skill.Skill) *world {
	w := &world{
		Snapshot: Empty().Advance(skill.Delta{Collections: teams}), heads: map[string]skill.Skill{},
		revisions: map[skill.Pin]skill.Skill{},
	}
	for _, s := range skills {
		w.put(s)
	}
	return w
}

func (w *world) put(s skill.Skill) {
	s.ContentID, s.Number = s.Identify(), w.heads[s.ID].Number+1
	w.heads[s.ID], w.revisions[skill.Pin{Skill: s.ID, Revision: s.Number}] = s, s
	w.Snapshot = w.Advance(skill.Delta{Skills: []skill.Skill{s}})
}

func (w *world) load(pins []skill.Pin) (skills []skill.Skill, _ error) {
	for _, pin := range pins {
		if s, ok := w.revisions[pin]; ok {
			s.Location = w.heads[s.ID].Location
			skills = append(skills, s)
		}
	}
	return skills, nil
}

func (w *world) in(user string, scope skill.Scope) (*View, error) {
	return w.Scoped(as(user), &scope, w.load)
}

func shared(collection, name string, edits ...func(*skill.Skill)) skill.Skill {
	s := stored("", name, edits...)
	if s.ID = collection + "/" + name; collection != "" {
		s.Collection = skill.CollectionID(collection + ".1")
	}
	return s
}

func (w *world) drawWrite(t *rapid.T) {
	s := stored("", rapid.SampledFrom(slugs).Draw(t, "name"))
	s.ID, s.Location = fmt.Sprint("id_", rapid.IntRange(0, 9).Draw(t, "id")),
		rapid.SampledFrom(locations).Draw(t, "location")
	s.Body = strings.Join(rapid.SliceOfN(rapid.SampledFrom(slugs), 1, 3).Draw(t, "body"), " ")
	state := rapid.IntRange(0, 7).Draw(t, "state")
	s.State, s.UserOnly = map[int]skill.State{0: skill.StateArchived, 1: skill.StateDeleted}[state], state == 2
	for _, other := range w.heads {
		if s.Live() && other.ID != s.ID && other.Location == s.Location && other.Live() && other.Name == s.Name {
			s.State = skill.StateArchived
		}
	}
	w.put(s)
}

func (w *world) drawScope(t *rapid.T) (scope skill.Scope) {
	scope.Collections = rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"pay", "ios", "secret"}), 0, 3,
		rapid.ID).Draw(t, "collections")
	scope.Exclude = rapid.SliceOfN(rapid.SampledFrom(slugs), 0, 1).Draw(t, "exclude")
	scope.Commons = new(rapid.Bool().Draw(t, "commons"))
	for _, id := range slices.Sorted(maps.Keys(w.heads)) {
		switch s, roll := w.heads[id], rapid.IntRange(0, 4).Draw(t, "use"); {
		case roll == 0:
			scope.Pins = append(scope.Pins, skill.Pin{
				Skill: id, Revision: rapid.IntRange(1, s.Number).Draw(t, "revision"),
			})
		case roll == 1 && s.Live() && s.Owner == "":
			scope.Skills = append(scope.Skills, id)
		}
	}
	return scope
}

// expected applies a scope in the plainest way: it goes through the layers, and takes each skill whose slug is free.
// It also returns the ids of those that go by their qualified names.
func (w *world) expected(scope skill.Scope) (chosen []skill.Skill, aliased []string) {
	pinned, _ := w.load(scope.Pins)
	seen, overridden := map[string]bool{}, map[string]bool{}
	var others []skill.Skill
	take := func(s skill.Skill) {
		first := slices.IndexFunc(chosen, func(have skill.Skill) bool { return have.Name == s.Name })
		isPinned := slices.ContainsFunc(pinned, func(pin skill.Skill) bool { return pin.ID == s.ID })
		switch {
		case seen[s.ID] || slices.Contains(scope.Exclude, s.Name):
		case first < 0:
			s.State = skill.StateLive
			chosen = append(chosen, s)
		case s.Owner != "":
		case chosen[first].Owner != "" && !overridden[s.Name] && !isPinned:
			overridden[s.Name] = true
		case slices.ContainsFunc(slices.Concat(chosen, others), func(have skill.Skill) bool {
			return have.Name == s.Name && have.Location == s.Location
		}):
		case s.Collection != "" || isPinned || slices.Contains(scope.Skills, s.ID):
			aliased, others = append(aliased, s.ID), append(others, s)
		}
		seen[s.ID] = true
	}
	takeLive := func(matches func(skill.Skill) bool) {
		for _, s := range w.heads {
			if s.Live() && matches(s) &&
				!slices.ContainsFunc(pinned, func(pin skill.Skill) bool { return pin.ID == s.ID }) {
				take(s)
			}
		}
	}
	for _, s := range pinned {
		take(s)
	}
	takeLive(func(s skill.Skill) bool { return s.Owner == "ada" })
	for _, id := range scope.Skills {
		takeLive(func(s skill.Skill) bool { return s.ID == id })
	}
	for _, name := range scope.Collections {
		takeLive(func(s skill.Skill) bool { return s.Collection.Name() == name })
	}
	takeLive(func(s skill.Skill) bool { return *scope.Commons && s.Location == skill.Location{} })
	return chosen, aliased
}

func described(v *View) (seen sight) {
	seen.Live, seen.Counts = pages(v, ListOptions{First: 2, IncludeUserOnly: true}), []int{
		v.Len(), must(v.List(ListOptions{})).TotalCount(),
	}
	for e := range v.Skills() {
		seen.Fetched = append(seen.Fetched, fmt.Sprint(e.ID, e.Number, e.Body(), must(v.Find(e.Name)) == e))
	}
	for _, m := range v.Ranking().Match(MatchOptions{
		Task: "deploy the kernel garden", First: 10, MinConfidence: new(0.0),
	}) {
		seen.Matches, seen.Confidences = append(seen.Matches, fmt.Sprint(m.Item.ID, m.Item.Number)),
			append(seen.Confidences, m.Confidence)
	}
	return seen
}

// checkAliases holds a view that has namesakes to listing, finding and matching each of its skills once.
func checkAliases(t *rapid.T, v *View, plain []skill.Skill, want []string) {
	for _, s := range plain {
		want = append(want, s.ID)
	}
	var listed, matchable, matched []string
	for e := range v.Skills() {
		if found := must(v.Find(e.ListedName())); found.Number != e.Number || found.ID != e.ID {
			t.Fatalf("%s finds %s, and not %s", e.ListedName(), found.ID, e.ID)
		}
		listed = append(listed, e.ID)
		if !e.UserOnly {
			matchable = append(matchable, e.ID)
		}
	}
	for _, m := range v.Ranking().Match(MatchOptions{Task: strings.Join(slugs, " "), First: 50,
		MinConfidence: new(0.0)}) {
		matched = append(matched, m.Item.ID)
	}
	inAnyOrder := cmpopts.SortSlices(strings.Compare)
	if diff := cmp.Diff(want, listed, inAnyOrder) + cmp.Diff(matchable, matched, inAnyOrder); diff != "" ||
		v.Len() != len(want) {
		t.Fatalf("%d skills (-want +got)\n%s", v.Len(), diff)
	}
}

func TestAScopeListsFindsAndRanksAsALibraryOfOnlyItsSkillsWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld()
		for range rapid.IntRange(1, 25).Draw(t, "writes") {
			w.drawWrite(t)
		}
		scope := w.drawScope(t)
		scope.Exclude = append(scope.Exclude, "nothing") // so that it is never the default scope
		view := must(w.in("ada", scope))
		alone, aliased := w.expected(scope)
		if aliased != nil {
			checkAliases(t, view, alone, aliased)
			return
		}
		for i := range alone {
			alone[i].Location = skill.Location{}
		}
		want := Empty().Advance(skill.Delta{Skills: alone}).View(as(""))
		if diff := cmp.Diff(described(want), described(view), cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Fatalf("(-alone +scoped)\n%s", diff)
		}

		w.drawWrite(t)
		next, err := w.in("ada", scope)
		if err != nil {
			return // a named skill was deleted
		}
		change := next.Since(view.Stack, false)
		if named := slices.Concat(change.Added, change.Changed,
			change.Removed); (named == nil) != (view.Version() == next.Version()) {
			t.Fatalf("the version and the change %+v disagree", change)
		}
		edited, _ := w.Edited()
		if view.Version() != next.Version() &&
			!slices.ContainsFunc(edited, func(l skill.Location) bool { return slices.Contains(view.Watched(), l) }) {
			t.Fatalf("an edit at %v changed a view that watches %v", edited, view.Watched())
		}
	})
}

func TestAReferenceMeansItsOwnCollectionsSkillFirstAndBringsItIntoTheScope(t *testing.T) {
	w := newWorld(
		shared("", "tests"), shared("pay", "tests"), shared("ios", "tests"), shared("ios", "signing"), shared("secret",
			"keys"),
		shared("ios", "release", withBody("Follow ../signing/SKILL.md, the `tests` skill, pay:tests and secret:keys.")),
	)
	view := must(w.in("bob", skill.Scope{
		Collections: []string{"pay"}, Skills: []string{"ios:release"}, Commons: new(false),
	}))
	same(t, references(view, must(view.Find("release"))), "signing>ios/signing! tests>ios/tests pay:tests>pay/tests")
	same(t, ids(slices.Collect(view.Skills())), "ios/release ios/signing pay/tests")
	same(t, ids(view.Graph().ReferencedBy(must(view.Find("ios:tests")))), "ios/release")
	same(t, ids(view.Graph().ReferencedBy(must(view.Find("commons:tests")))), "")
}

func TestANameWithAColonKeepsItsSkillWhenACollectionTakesItsFirstPart(t *testing.T) {
	w := newWorld(shared("", "pay:tests"), shared("pay", "tests"))
	same(t, must(w.View(as("")).Find("pay:tests")).ID, "/pay:tests")
}

func TestAScopeThatNamesWhatTheViewerCannotSeeFailsAsIfItDidNotExist(t *testing.T) {
	with, without := newWorld(shared("secret", "keys")), &world{
		Snapshot: Empty().Advance(skill.Delta{Collections: teams[:2]}),
	}
	for _, scope := range []skill.Scope{
		{Collections: []string{"secret"}}, {Collections: []string{"secrat"}}, {Skills: []string{"secret:keys"}},
		{Skills: []string{"keys"}},
		{Pins: []skill.Pin{{Skill: "secret/keys", Revision: 1}}},
	} {
		_, hidden := with.in("bob", scope)
		_, absent := without.in("bob", scope)
		if !skill.Is(hidden, skill.NotFound) || hidden.Error() != absent.Error() {
			t.Errorf("%+v gave %v, and without the collection %v", scope, hidden, absent)
		}
	}
}

func TestAScopeKeepsItsPinsWhenAnotherIndexesItsOwnFirst(t *testing.T) {
	w := newWorld(shared("", "deploy"), shared("", "garden"))
	w.put(shared("", "deploy", withBody("Newer.")))
	w.put(shared("", "garden", withBody("Newer.")))
	pinning := func(name string) skill.Scope { return skill.Scope{Pins: []skill.Pin{{Skill: "/" + name, Revision: 1}}} }
	_, before, edition := w.Snapshot.revisions.begin(nil)
	must(w.in("ada", pinning("deploy")))
	w.Snapshot.revisions.share(edition, nil, before) // a slower request ends
	for _, name := range []string{"garden", "deploy"} {
		scope := pinning(name)
		scope.Exclude = []string{"nothing"} // so that its view is built anew
		match := must(w.in("bob", scope)).Ranking().Match(MatchOptions{
			Task: name, First: 1, MinConfidence: new(0.0),
		})[0]
		same(t, fmt.Sprint(match.Item.ID, " ", match.Item.Number), "/"+name+" 1")
	}
}
