package catalog

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestNameAndSlugAreExactWhileFindTakesEitherOrAnID(t *testing.T) {
	v := newLibrary(stored("", "Writing a Spec", func(s *skill.Skill) { s.ID = "sk_1" }), stored("", "写规范"),
		stored("", "old", archived, func(s *skill.Skill) { s.ID = "sk_2" })).View(as(""))
	for ref, want := range map[string]string{
		"Writing a Spec": "name find", "writing a spec": "find", "writing-a-spec": "slug find", "sk_1": "id find",
		"写规范": "name slug find", "old": "archived", "sk_2": "id find archived", "": "",
	} {
		var found []string
		for i, lookup := range []func(string) (*Entry, error){v.ByID, v.ByName, v.BySlug, v.Find, v.FindArchived} {
			if _, err := lookup(ref); !skill.Is(err, skill.NotFound) {
				found = append(found, []string{"id", "name", "slug", "find", "archived"}[i])
			}
		}
		if got := strings.Join(found, " "); got != want {
			t.Errorf("%q is found by %q, want %q", ref, got, want)
		}
	}
}

func TestAnUnknownNameIsQuotedWithUpToThreeNearOnes(t *testing.T) {
	l := newLibrary()
	for _, name := range []string{"release-notes", "pdf-a", "pdf-b", "pdf-fill", "pdf-merge", "go", "写规范", "周报"} {
		l.put(stored("", name))
	}
	for ref, hint := range map[string]string{
		"relase-notes": `; did you mean "release-notes"?`, "pdf": `; did you mean "pdf-a", "pdf-b", "pdf-fill"?`,
		"写规则": `; did you mean "写规范"?`, "翻译": "", "og": `; did you mean "go"?`, "js": "", "": "", "kubernetes": "",
	} {
		_, err := l.View(as("")).Find(ref)
		same(t, err.Error(), fmt.Sprintf("no skill is named %q%s", ref, hint))
	}
}

func TestAPrivateSkillWinsByNameForItsOwnerAlone(t *testing.T) {
	l := newLibrary(stored("", "deploy"), stored("ada", "Deploy"), stored("", "invoice"))
	for user, want := range map[string]string{"ada": "ada/Deploy", "bob": "/deploy", "": "/deploy"} {
		v := l.View(as(user))
		same(t, []string{must(v.Find("deploy")).ID, ids(matched(v, "deploy")), ids(slices.Collect(v.Skills()))},
			[]string{want, want, want + " /invoice"})
		same(t, v.Len(), 2)
	}
	same(t, must(l.View(as("ada")).ByID("/deploy")).Name, "deploy")
}

func TestNothingRevealsSomeoneElsesPrivateSkill(t *testing.T) {
	learn := func(l *library) (all []string) {
		v := l.View(as("bob"))
		for _, ref := range []string{
			"secret-plan", "secret-plam", "ada/secret-plan", "secret-past", "ada/secret-past",
		} {
			for _, lookup := range []func(string) (*Entry, error){v.ByID, v.ByName, v.BySlug, v.Find, v.FindArchived} {
				_, err := lookup(ref)
				all = append(all, fmt.Sprint(err))
			}
		}
		match := v.Ranking().Match(MatchOptions{Task: "secret plan", First: 5, MinConfidence: new(0.0)})
		return append(all,
			fmt.Sprint(v.Version(), v.ContentDigest(), v.Len(), len(match), match[0].Confidence,
				must(v.Chat().SlashCommands(nil)),
				pages(v, ListOptions{First: 9}), pages(v, ListOptions{First: 9, Archived: true}),
				must(v.Chat().Dispatch("/secret-plan", nil, skill.CLI))))
	}
	l := newLibrary(stored("", "plan"), stored("bob", "notes"))
	before := learn(l)
	l.put(stored("ada", "secret-plan", slash("")), stored("ada", "secret-past", archived))
	same(t, learn(l), before)
}

func TestAUserOnlySkillIsFetchedButNeverMatched(t *testing.T) {
	v := newLibrary(stored("", "deploy", userOnly), stored("", "deploy-docs")).View(as(""))
	same(t, []string{must(v.Find("deploy")).ID, ids(matched(v, "deploy"))}, []string{"/deploy", "/deploy-docs"})
}

func TestWhenToUseCountsAsDescription(t *testing.T) {
	v := newLibrary(stored("", "a",
		func(s *skill.Skill) { s.Frontmatter = `{"use_for":["violin"],"when_to_use":"garden"}` }), stored("",
		"b")).View(as(""))
	same(t, []string{ids(matched(v, "violin")), ids(matched(v, "garden"))}, []string{"/a", "/a"})
}

func TestPagesCoverBothLayersInOrderOfName(t *testing.T) {
	v := newLibrary(
		stored("", "a"), stored("ada", "b"), stored("", "b"), stored("", "b-c"), stored("", "d", userOnly),
		stored("ada", "e"), stored("", "Z"),
		stored("", "old", archived), stored("", "old", archived, func(s *skill.Skill) { s.ID = "again" }), stored("ada",
			"old", archived),
	).View(as("ada"))
	for options, want := range map[ListOptions][]string{
		{First: 2}:                        {"/Z /a", "ada/b /b-c", "ada/e"},
		{First: 3, IncludeUserOnly: true}: {"/Z /a ada/b", "/b-c /d ada/e"},
		{First: 1, Archived: true}:        {"/old", "ada/old", "again"},
	} {
		same(t, pages(v, options), want)
		same(t, must(v.List(options)).TotalCount(), len(strings.Fields(strings.Join(want, " "))))
	}
}

func TestACursorOutlivesItsSkillInALargeLibrary(t *testing.T) {
	var all []skill.Skill
	for i := range 300 {
		all = append(all, stored("", fmt.Sprintf("s%03d", i)))
	}
	l := newLibrary(all...)
	after := ""
	for _, s := range all {
		list := must(l.View(as("")).List(ListOptions{First: 1, After: after}))
		same(t, ids(list.Nodes()), s.ID)
		if after = *list.PageInfo().EndCursor; strings.HasSuffix(s.ID, "7") {
			l.edit(s.ID, archived)
		}
	}
}

func TestABadPageIsRefused(t *testing.T) {
	for options, want := range map[ListOptions]skill.Code{
		{First: -1}: skill.Invalid, {First: skill.MaxPage + 1}: skill.TooLarge, {After: "?"}: skill.Invalid,
	} {
		if _, err := Empty().View(as("")).List(options); !skill.Is(err, want) {
			t.Errorf("%+v gave %v, want %s", options, err, want)
		}
	}
}
