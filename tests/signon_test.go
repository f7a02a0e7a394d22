package tests

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/server/signon"
	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// A signOnDesk is a browser, a real provider, and a server that trusts it.
type signOnDesk struct {
	tab
	*rig.Server
	config   server.Config
	provider rig.Caller
}

func startProvider(t *testing.T) (issuer string) {
	storetest.SkipIfShort(t)
	dir := filepath.Join(rig.Root(), "tests", "provider")
	_, err := os.Stat(filepath.Join(dir, "node_modules"))
	storetest.Require(t, err == nil, "the provider that `make test-provider` installs")
	node := exec.CommandContext(t.Context(), "node", filepath.Join(dir, "provider.js"))
	_, _ = node.StdinPipe() // it ends when this closes
	out, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://") {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return lines.Text()
		}
	}
	t.Fatal("the provider did not start")
	return ""
}

func newSignOnDesk(t *testing.T) signOnDesk {
	options := signon.Options{Issuer: startProvider(t), ClientID: "skillgraph", ClientSecret: "secret"}
	for _, text := range []string{"staff=reader", "cn=ops,dc=example=admin", "potters=maintainer:pottery"} {
		grant, err := signon.ParseGrant(text)
		if err != nil {
			t.Fatal(err)
		}
		options.Grants = append(options.Grants, grant)
	}
	config := server.Config{NoSeeds: true, SignOn: options, DB: storetest.SQLite(t)}
	return signOnDesk{newBrowser(t), rig.Start(t, config), config, rig.Caller{T: t, URL: options.Issuer}}
}

// begin goes, with no cookies, from a page of the server to the provider's last step.
func (d signOnDesk) begin(page, account string, groups ...string) {
	d.t.Helper()
	d.provider.Send("PUT", "/groups/"+account, mcpJSON(append([]string{}, groups...)))
	if _, err := chromedp.Call(d.ctx, network.ClearBrowserCookies, cdp.Empty{}); err != nil {
		d.t.Fatal(err)
	}
	d.open(page)
	d.click("#sign-on")
	d.typeAtEnd("[name=login]", account)
	d.typeAtEnd("[name=password]", "any\r")
	d.see("[value=consent]", "")
}

func (d signOnDesk) signIn(page, account string, groups ...string) {
	d.t.Helper()
	d.begin(page, account, groups...)
	d.click("[type=submit]")
}

func (d signOnDesk) refused(reason string) {
	d.t.Helper()
	d.see("[role=alert]", reason)
	d.open(d.URL)
	d.see("h1", "Sign in")
}

func TestSingleSignOnRefusesWhatIsNotOfThisSignIn(t *testing.T) {
	t.Parallel()
	d := newSignOnDesk(t)
	expectCode(t, d.Ask(versionQuery, nil), "UNAUTHENTICATED") // though no token exists yet
	for account, reason := range map[string]string{
		"wrong-nonce": "nonce", "wrong-audience": "audience", "wrong-issuer": "issuer", "expired": "expired",
	} {
		d.signIn(d.URL, account, "staff")
		d.refused(reason)
	}

	d.begin(d.URL, "ann", "staff")
	d.open(d.URL + "/auth/callback?code=x&state=another")
	d.refused("state")
	d.signIn(d.URL, "ann", "guests")
	d.refused("none of your groups")

	d.signIn(d.URL, "resigned", "staff")
	d.see("#who", "resigned · reader")
}

func TestGroupsGiveAndTakeRolesAndMembershipsOnAnyReplica(t *testing.T) {
	t.Parallel()
	d := newSignOnDesk(t)
	root := d.User("root", skill.Admin)
	root.Must(`mutation { createCollection(name: "pottery", input: {visibility: MEMBERS}) { name } }`, nil)
	d.config.PublicURL = d.URL
	other := rig.Start(t, d.config) // it begins the sign-in, and the first finishes it

	d.signIn(other.URL+"/collections/pottery", "ann", "staff", "potters")
	d.see("#who", "ann · editor")
	d.see("#members", "ann maintainer from a group")

	terminal := installLogin(t, root)
	login := terminal.command("login", d.URL)
	_, _ = login.StdinPipe() // open and empty, as under ssh
	said, _ := login.StderrPipe()
	terminal.check(login.Start())
	line, _ := bufio.NewReader(said).ReadString('\n')
	assertContains(t, line, d.URL+"/device")
	d.open(d.URL + "/device")
	d.typeAtEnd("#code", strings.ToLower(regexp.MustCompile(`[A-Z]{4}-[A-Z]{4}`).FindString(line))+"\r")
	d.click("#approve")
	d.see("#decision", "logged in as ann")
	terminal.check(login.Wait())
	assertContains(t, terminal.must("collection", "list"), "pottery")
	tokens := rig.Reply{Body: terminal.must("token", "list", "--json")}
	assertContains(t, tokens.Body, `"sso":true`)
	assertLacks(t, tokens.Body, `"expiresAt":null`)
	if tokens.At("0.expiresAt") != tokens.At("1.expiresAt") {
		t.Errorf("the terminal's token outlasts the sign-in: %s", tokens.Body)
	}

	d.signIn(d.URL, "ann", "staff")
	d.see("#who", "ann · reader")
	assertLacks(t, terminal.must("collection", "list"), "pottery")
	d.signIn(d.URL, "ann")
	d.refused("of your groups")
	assertContains(t, terminal.exits(1, "list"), "skillgraph login")
}

func TestAnIdentityTakesOverAUserOnlyOnceAnAdminLinksThem(t *testing.T) {
	t.Parallel()
	d := newSignOnDesk(t)
	admin, ann := installLogin(t, d.User("root", skill.Admin)), d.User("ann", skill.Reader)
	ann.Create("diary", "Private.", "", "layer", "PRIVATE")
	d.signIn(d.URL, "ann@elsewhere", "staff")
	d.refused("link your subject, ann@elsewhere, to a name")

	admin.must("user", "set", "ann", "--link", "ann@elsewhere")
	d.signIn(d.URL, "ann@elsewhere", "cn=ops,dc=example")
	d.see("#who", "ann · admin")
	d.see("main", "diary")
	expect(t, ann.Must(`{ viewer { role } }`, nil), "data.viewer.role", "READER")
	d.click(".account button")
	d.see("h1", "Sign in")
	expect(t, ann.Must(`{ tokens { others } }`, nil), "data.tokens.0.others", "0")

	admin.must("user", "disable", "ann")
	d.signIn(d.URL, "ann@elsewhere", "staff")
	d.refused("disabled")
}

func TestAddingSomeoneWhoHasNotSignedInDoesNotTakeTheirName(t *testing.T) {
	t.Parallel()
	d := newSignOnDesk(t)
	admin := installLogin(t, d.User("root", skill.Admin))
	admin.must("collection", "create", "clay")
	assertContains(t, admin.exits(1, "collection", "add", "clay", "nina"), "once they have signed in")
	d.signIn(d.URL, "nina", "staff")
	d.see("#who", "nina")
	admin.must("collection", "add", "clay", "nina")
}
