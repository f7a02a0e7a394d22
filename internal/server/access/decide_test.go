package access

import (
	"testing"

	"github.com/skillgraph/skillgraph/internal/skill"
)

func TestDecideWritesProposesOrRefuses(t *testing.T) {
	members := []skill.Member{{User: "mia", Maintainer: true}, {User: "rae", Maintainer: true}}
	places := map[string]Place{
		"commons":  {Collection: skill.TheCommons()},
		"team":     {Collection: &skill.Collection{ID: "team.x", Members: members}},
		"reviewed": {Collection: &skill.Collection{ID: "team.x", Members: members, Review: true}},
		"deleted":  {Collection: &skill.Collection{ID: "team.x", Members: members, Review: true, Deleted: true}},
		"private":  {Owner: "whoever asks"},
	}
	callers := map[string]Caller{
		"anonymous":          {},
		"reader":             {User: "bob", Role: skill.Reader},
		"reading maintainer": {User: "rae", Role: skill.Reader},
		"editor":             {User: "ed", Role: skill.Editor},
		"maintainer":         {User: "mia", Role: skill.Editor},
		"admin":              {User: "root", Role: skill.Admin},
		"read-only admin":    {User: "root", Role: skill.Admin, Narrowing: skill.Narrowing{ReadOnly: true}},
		"the team's CI":      {User: "mia", Role: skill.Editor, Narrowing: skill.Narrowing{Only: "team.x"}},
	}
	// Each letter is the route for one of Never, IfReviewed, IfNeeded and Always: Write, Propose, or a dash for Refuse.
	// The columns are commons, team, reviewed, deleted and private.
	for caller, want := range map[string]string{
		"anonymous":          "---- ---- ---- ---- ----",
		"reader":             "--PP --PP -PPP --PP WWW-",
		"reading maintainer": "--PP --PP -PPP --PP WWW-",
		"editor":             "WWWP --PP -PPP --PP WWW-",
		"maintainer":         "WWWP WWWP -PPP WWWP WWW-",
		"admin":              "WWWP WWWP -PPP WWWP WWW-",
		"read-only admin":    "---- ---- ---- ---- ----",
		"the team's CI":      "---- WWWP -PPP WWWP ----",
	} {
		got := ""
		for _, place := range []string{"commons", "team", "reviewed", "deleted", "private"} {
			for _, review := range []Review{Never, IfReviewed, IfNeeded, Always} {
				route, err := Decide(callers[caller], places[place], review)
				if (route == Refuse) != (err != nil) {
					t.Errorf("%s, %s, %q: route %d came with %v", caller, place, review, route, err)
				}
				got += string("-WP"[route])
			}
			got += " "
		}
		if got != want+" " {
			t.Errorf("%s got\n%s, want\n%s", caller, got, want)
		}
	}
}

func TestADefinitionIsProposedOnlyWhereAReviewedSkillDeliversIt(t *testing.T) {
	editor := Caller{User: "ed", Role: skill.Editor}
	for _, c := range []struct {
		caller   Caller
		reviewed bool
		review   Review
		want     Route
	}{
		{editor, false, Never, Write},
		{editor, false, IfNeeded, Write},
		{editor, false, Always, Refuse},
		{editor, true, Never, Refuse},
		{editor, true, IfNeeded, Propose},
		{Caller{User: "bob", Role: skill.Reader}, true, Always, Refuse},
		{Caller{User: "ed", Role: skill.Editor, Narrowing: skill.Narrowing{Only: "commons"}}, false, Never, Refuse},
	} {
		if got, _ := DecideDefinition(c.caller, c.reviewed, c.review, "this"); got != c.want {
			t.Errorf("%+v got %d", c, got)
		}
	}
}
