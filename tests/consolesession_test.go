package tests

import (
	"net/http"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestSigningOutLeavesNothingInAnyTabOrInHistory(t *testing.T) {
	t.Parallel()
	one, s := newBrowser(t), rig.Start(t, server.Config{})
	ann, bob := s.User("ann", skill.Reader), s.User("bob", skill.Reader)
	diary := "/skills/" + ann.Create("diary", "d", "My secret.", "layer", "PRIVATE")
	one.signIn(ann, diary)
	one.see("article", "My secret.")
	two, three := one.another(), one.another()
	two.open(s.URL + diary + "/edit")
	two.typeAtEnd("#markdown", "Another secret.")
	three.open(s.URL + "/graphiql")
	if s.Get("/graphiql/assets/graphiql.min.js").Status == http.StatusOK {
		three.click(".graphiql-execute-button")
		three.see("[role=menu]", "Watch")
		three.value(`[...document.querySelectorAll("[role=menuitem]")].find(e => e.textContent == "Watch").click()`)
		three.see(".result-window", "skillsChanged")
	}

	one.click("#history")
	one.see(".diff", "My secret.")
	one.click("form[action='/logout'] button")
	for _, b := range []tab{one, two, three} {
		b.see("h1", "Sign in")
		assertLacks(t, b.value("JSON.stringify([localStorage, sessionStorage])"), "secret", "skillsChanged")
	}
	rig.Eventually(t, "the subscriptions to end", func() bool { return bob.Metric("skillgraph_websockets") == 0 })

	one.typeAtEnd("#token", bob.Token+"\r")
	one.see("#who", "bob")
	one.value("history.go(-2)")
	one.see("h1", "Not found")
	assertLacks(t, one.value("document.documentElement.innerHTML"), "secret")
}

func TestTwoServersOnOneHostEachKeepTheirOwnSignIn(t *testing.T) {
	t.Parallel()
	b := newBrowser(t)
	ann, bob := rig.Start(t, server.Config{}).User("ann", skill.Reader),
		rig.Start(t, server.Config{}).User("bob", skill.Reader)
	b.signIn(ann, "/")
	b.open(bob.URL + "/skills/commons:release-notes?view=source#main")
	b.typeAtEnd("#token", bob.Token+"\r")
	b.see("#who", "bob")
	installSame(t, b.value("location.href"), bob.URL+"/skills/commons:release-notes?view=source#main")
	b.open(ann.URL)
	b.see("#who", "ann")
}
