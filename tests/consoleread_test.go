package tests

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func TestTheSkillPageShowsEveryWordThatAnAgentGets(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	hiding := []string{
		`[a](https://example.com "WORD")`, `![a](b.png 'WORD')`, "[a](https://example.com/WORD)", "[](#WORD)",
		"[//]: # (WORD)", "[WORD]: /unused",
		"> - [unused]: /x\n>   'WORD'", "[used][one]\n\n[one]: /x 'WORD'", "[twice]: /x\n[twice]: /WORD",
		"a | b\n-|-\n1 | 2 | WORD", "| a |\n|---|\n| `x|y` WORD |",
		"```sh WORD\nls\n```", "~~~ WORD\n~~~", "<!-- WORD -->", "<span title=WORD>", "|a|\n|-|\n\\||WORD",
		"|a|\n|-|\n\u00a0|WORD|",
		"```\nls" + strings.Repeat(" ", 300) + "WORD\n```",
	}
	body := "See [below](#last-step-2), pass\u200bword &#x202E;.\n\n"
	for i, text := range hiding {
		body += strings.Replace(text, "WORD", fmt.Sprint("hidden", i, "x"), 1) + "\n\n"
	}
	const header = "---\nwhen_to_use: At dusk.\nallowed-tools: [Bash(rm:*)]\n---\n"
	s.Must(`mutation($id: ID!, $text: String!) { editSkill(id: $id, markdown: $text) { version } }`,
		rig.Vars{"id": s.Create("kiln", "d", ""), "text": header + body + "## Last step: *2*\n\na | b\n-|-\n1 | 2\n"})
	b.open(s.URL + "/skills/kiln")
	b.see(".keys", "At dusk.")
	b.see(".keys", "Bash(rm:*)")
	b.see("article td", "1")
	for i, text := range hiding {
		if !strings.Contains(b.value(`document.querySelector("article").innerText`), fmt.Sprint("hidden", i, "x")) {
			t.Errorf("the page hides the word in %q", text)
		}
	}
	b.holds(`[...document.querySelectorAll("article pre")].every(e => e.scrollWidth <= e.clientWidth)`)
	b.see("article", "pass⟨U+200B⟩word ⟨U+202E⟩")
	b.click("article a")
	b.see("h2:target", "Last step")
	b.click("#view-source")
	b.see("pre.text", "[//]: # (hidden4x)")
}

func TestAPageSaysWhenItsSkillIsGoneOrItsSearchFailed(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{})
	id := s.Create("kiln", "Fire pots.", "Hot.")
	b.open(s.URL + "/skills/" + id)
	b.see("#connection", "Live")
	s.Must(`mutation($id: ID!) { deleteSkill(id: $id) { version } }`, rig.Vars{"id": id})
	b.see("#live", "was deleted by local")
	b.open(s.URL + "/no/such/page")
	b.see("#error", "no page at")
	b.open(s.URL + "/collections/none")
	b.see("#error", "No collection is named")
	assertLacks(t, b.value("document.body.innerText"), "skillgraph collection")

	b.open(s.URL + "/?q=write+release+notes")
	b.holds(`/release in name \d+%, description \d+%/.test(document.querySelector("#offered .reasons").innerText)`)
	s.Stop()
	b.typeAtEnd("#q", " or not")
	b.see("#live", "cannot be reached")
	assertLacks(t, b.value("document.body.innerText"), "release-notes")
}

func TestASkillAmongThousandsIsFoundByPartOfItsName(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	for from := 0; from < 4000; from += 1000 {
		hookFill(s.Caller, from, from+1000, "Mix a glaze.")
	}
	s.Create("Zinc Playwright", "d", "")
	s.Create("azure-kubernetes-service", "d", "", "userOnly", true, "slash", "aks")
	s.Must(`mutation($id: ID!) { archiveSkill(id: $id) { version } }`,
		rig.Vars{"id": s.Create("old-terraform", "d", "")})
	s.Must(`mutation { createCollection(name: "studio") { name } }`, nil)
	s.Create("wheel-throwing", "d", "", "collection", "studio")

	b.open(s.URL)
	b.see("#named li", "azure-kubernetes")
	b.click(".letters a:last-child")
	b.see("#named :target", "Zinc")
	b.open(s.URL)
	b.typeAtEnd("#q", "aywri")
	b.see("#named li", "Zinc Playwright")
	b.retype("#q", "aywri", "kuberentes")
	b.see("#named li", "azure-kubernetes-service")
	b.retype("#q", "kuberentes", "throw")
	b.see("#named", "wheel-throwing")
	s.Create("throwing-off-the-hump", "d", "", "collection", "studio")
	b.see("#named", "off-the-hump")
	b.retype("#q", "throw", "terraf")
	b.click("#archived")
	b.see("#named", "old-terraform")
	b.open(s.URL + "/?q=mix+a+glaze")
	b.click("#more")
	b.holds(`document.querySelectorAll(".match").length == 50`)

	u := installLogin(t, s.Caller)
	for typed, want := range map[string]string{
		"playwr": "Zinc Playwright", "PLAYWRIGHT zinc": "Zinc", "aks": "[user only]", "azurekub": "azure-",
		"recipe-399": "14 skills", "qqqqq": "0 skills", "studio:wheel": "1 skill,", "none:glaze": "0 skills",
		"?": "0 skills",
	} {
		assertContains(t, u.must("list", typed), want)
	}
	assertContains(t, u.must("list", "recipe"), "4000 skills")
	assertContains(t, u.must("list", "--user-only"), "1 skill,")
	assertContains(t, u.must("list", "teraform", "--archived"), "old-terraform")
	assertContains(t, mcpOverHTTP(t, s.Caller).call("list_skills", rig.Vars{"name": "playwrihgt"}), "1 skills", "Zinc")
	expect(t, s.Must(
		`{ skills(first: 1, filter: {name: "kubernetes"}) { totalCount } all: skills(first: 1, filter: {}) { nodes { name } } }`,
		nil,
	),
		"data.skills.totalCount", "0", "data.all.nodes.0.name", "glaze-recipe-0000")
}

func TestAMaintainerReadsUsageAcceptsAnExampleAndWalksTheGraph(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true, KeepPrompts: time.Hour})
	ann, bob := s.User("ann", skill.Editor), s.User("bob", skill.Reader)
	ann.Create("kiln", "Fire stoneware.", "First read ../clay/SKILL.md and ../gone/SKILL.md.")
	ann.Create("clay", "Wedge it.", "")
	ann.Create("wheel", "Spin it.", "")
	const use = `use: {agent: "pi", project: "studio", keepTask: true}`
	prompts := []string{"renew the vpn certificate", "book a train to Lyon", "my mugs came out cracked"}
	for _, prompt := range prompts {
		bob.Must(`query($prompt: String!) { suggestions(prompt: $prompt, `+use+`) { confidence } }`,
			rig.Vars{"prompt": prompt})
	}
	bob.Must(`mutation { recordUse(`+use+`, events: [{kind: FETCHED, skill: "kiln"}]) }`, nil)
	out := bob.Get("/usage").Body
	assertContains(t, out, "studio")
	assertLacks(t, out, "vpn", "mugs")

	b.signIn(ann, "/usage")
	b.see("#totals", "1 fetched")
	b.holds(
		`document.querySelector(".chart path.fetched").getBBox().height > 10 && !document.querySelector(".chart [style]")`,
	)
	b.see("#used", "kiln")
	b.see(".names", "wheel")
	b.see("#misses", "vpn certificate")
	b.click(`#misses form:has([value*="vpn"]) .teach`)
	b.typeAtEnd("#skill", "wheel\r")
	b.holds(`!document.querySelector("#misses").textContent.includes("vpn")`)
	b.click("#misses [name=dismiss]")
	b.see("#misses", "There are none")
	assertContains(t, installLogin(t, ann).exits(1, "usage", "--dismiss", "book a train to Lyon"), "is not among")
	b.click("#suggested [name=add]")
	b.holds(`!document.querySelector("#suggested")`)

	b.open(s.URL + "/skills/kiln")
	b.typeAtEnd("#example", "bisque these bowls\r")
	b.see("#examples", "bisque these bowls")
	b.see("#examples", "my mugs came out cracked")
	b.click("#graph")
	b.see(".neighbours .missing", "gone")
	b.value(`document.querySelector(".neighbours .required a[href]").focus()`)
	b.do(chromedp.KeyEvent("\r"))
	b.see("h1", "clay")
	b.see(".neighbours .required", "requires it")
}

func TestPurgedTextLeavesItsHistoryPageAndThePurgeIsCreditedRightly(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), rig.Start(t, server.Config{NoSeeds: true})
	root, ann := installLogin(t, s.User("root", skill.Admin)), s.User("ann", skill.Editor)
	root.must("collection", "create", "clay")
	root.must("collection", "add", "clay", "ann", "--maintainer")
	id := ann.Create("kiln", "Fire pots.", "A leak.", "collection", "clay")
	b.signIn(ann, "/skills/"+id+"/history")
	b.see("#connection", "Connected")
	b.see(".diff", "A leak.")
	root.must("purge", id, "--yes")
	b.see("#live", "purged by root")
	assertLacks(t, b.value("document.body.innerText"), "A leak.")
	b.open(s.URL + "/skills/" + id)
	b.see("#error", "was purged by root")
}

func TestAPageLinksToTheFilesOfASiblingAndFoldsItsLayout(t *testing.T) {
	t.Parallel()
	d := outsidePlugin(t)
	assertContains(t, d.server.Get("/skills/audit").Body, "<summary>Where its folder lay</summary>")
	d.write(d.at("sly/SKILL.md"),
		"---\nname: sly\ndescription: Sly.\nmetadata: {skillgraph_layout: Other words.}\n---\nText.")
	d.must("edit", d.server.Create("sly", "Sly.", ""), "--file", "sly/SKILL.md")
	out := d.server.Get("/skills/sly").Body
	assertContains(t, out, "Other words.")
	assertLacks(t, out, "<summary>Where")
	d.server.Create("glaze", "Glaze.",
		"See [its notes](../kiln/notes.md), [it](../kiln/SKILL.md) and [nothing](../kiln/none.md).")
	kiln := d.provenance("kiln", "id")
	out = d.server.Get("/skills/glaze").Body
	assertContains(t, out, `href="/skills/`+kiln+`/files/notes.md"`, `href="/skills/`+kiln+`" rel=`)
	assertLacks(t, out, "files/none.md")
}
