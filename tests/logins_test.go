package tests

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// registryWith returns an editor of a new registry that has one skill.
func registryWith(t *testing.T, name string) rig.Caller {
	editor := rig.Start(t, server.Config{NoSeeds: true}).User("ada", skill.Editor)
	editor.Create(name, "About "+name+".", "The steps of "+name+".")
	return editor
}

func TestEachRegistryKeepsItsLoginAndAFolderCanBeBoundToOne(t *testing.T) {
	t.Parallel()
	work, customer := registryWith(t, "payroll"), registryWith(t, "billing")
	u := installLogin(t, work)
	u.must("login", customer.URL, "--token", customer.Token)
	assertContains(t, u.must("list", "--url", work.URL), "payroll")
	assertContains(t, u.must("login", work.URL), "as ada") // with the token that it kept

	elsewhere, bound := t.TempDir(), u.project
	u.must("login", customer.URL, "--here")
	installSame(t, u.files(bound), map[string]string{})
	u.project = filepath.Join(bound, "deep", "inside")
	u.check(os.MkdirAll(u.project, 0o700))
	assertContains(t, u.must("list"), "billing")

	u.project = elsewhere
	assertContains(t, u.must("list"), "payroll")
	told := u.told("one", "SessionStart", "cwd", bound) // the agent's folder counts, and not the hook's
	assertContains(t, told, "billing")
	assertLacks(t, told, "payroll")

	assertContains(t, u.exits(1, "logout", "https://typo.example"), "not logged in to https://typo.example")
	u.project = bound
	assertContains(t, u.must("logout"), "still logged in to "+work.URL)
	assertLacks(t, u.exits(1, "list"), "payroll")
	u.must("logout", "--here")
	assertContains(t, u.must("list"), "payroll")
}

func TestSyncChangesNothingWhenAnotherRegistryAnswers(t *testing.T) {
	t.Parallel()
	first := rig.Start(t, server.Config{NoSeeds: true})
	first.Create("payroll", "Run the payroll.", "Check it twice.")
	u := installLogin(t, first.Caller)
	u.must("sync", "skills")
	before := u.files(u.project)

	first.Stop()
	rig.Start(t, server.Config{Addr: strings.TrimPrefix(first.URL, "http://")})
	assertContains(t, u.exits(1, "sync", "skills"), "another registry", "sync --force")
	u.told("one", "SessionStart", "source", "startup")
	installSame(t, u.files(u.project), before)

	u.must("sync", "skills", "--force")
	installSame(t, u.read(filepath.Join(u.project, "skills", "payroll", "SKILL.md")), "")
}

func TestAPrivateAuthorityIsExplainedAndThenTrustedByTheHookToo(t *testing.T) {
	t.Parallel()
	work := registryWith(t, "payroll")
	target, _ := url.Parse(work.URL)
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(target))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	defer front.Close()
	u := installLoggedOut(t)
	assertContains(t, u.exits(1, "login", front.URL, "--token", work.Token), "--ca FILE")

	asPEM := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}))
	for _, saved := range []string{
		asPEM, "\ufeff" + strings.ReplaceAll(asPEM, "\n", "\r\n"), string(front.Certificate().Raw),
	} {
		file := filepath.Join(t.TempDir(), "company.cer")
		u.write(file, saved)
		u.must("login", front.URL, "--token", work.Token, "--ca", file)
		u.check(os.Remove(file))
		assertContains(t, u.told(file, "SessionStart", "source", "startup"), "payroll")
		u.must("logout")
	}
}

func TestOpenSignsInOneBrowserAsTheSamePerson(t *testing.T) {
	t.Parallel()
	work := registryWith(t, "payroll")
	u := installLogin(t, work)
	u.env = append(u.env, "BROWSER=true")
	landing := func(link, site string) string {
		jar, _ := cookiejar.New(nil)
		request, _ := http.NewRequest(http.MethodGet, strings.TrimSpace(link), nil)
		request.Header.Set("Sec-Fetch-Site", site)
		request.Header.Set("Accept", "text/html")
		answer, err := (&http.Client{Jar: jar}).Do(request)
		u.check(err)
		defer answer.Body.Close()
		return fmt.Sprint(answer.StatusCode, " ", answer.Request.URL.Path)
	}
	link := u.run("", "open", "payroll").out
	assertLacks(t, link, work.Token)
	assertContains(t, landing(link, "cross-site"), "403 ")
	assertContains(t, landing(link, "none"), "200 /skills/sk_")
	assertContains(t, landing(link, "none"), " /login")

	narrow := work
	narrow.Token = work.Must(`mutation { createToken(user: "ada", role: READER, readOnly: true) { secret } }`, nil).
		At("data.createToken.secret")
	installSame(t, narrow.Send(http.MethodPost, "/auth/handover", "x").Status, http.StatusForbidden)
}

func TestALoginFileThatWasEditedByHandLosesNoLogin(t *testing.T) {
	t.Parallel()
	work, customer := registryWith(t, "payroll"), registryWith(t, "billing")
	u := installLogin(t, work)
	file := filepath.Join(u.home, ".config", "skillgraph", "login.json")
	u.write(file, "\ufeff"+u.read(file))
	assertContains(t, u.must("list"), "payroll")

	damaged := u.read(file) + ","
	u.write(file, damaged)
	assertContains(t, u.exits(1, "login", customer.URL, "--token", customer.Token), "login.json cannot be read")
	installSame(t, u.read(file), damaged)
}

func TestANewTokenLeavesNothingInTheCacheOfTheOldOne(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	copied := filepath.Join(strings.TrimSpace(c.rae.must("path", "pay:deploy")), "SKILL.md")
	c.rae.must("login", c.reader.URL, "--token", c.reader.Token)
	assertContains(t, c.rae.read(copied), "Go slowly.")
	c.rae.must("login", c.reader.URL, "--token", c.server.User("rae", skill.Reader).Token)
	installSame(t, c.rae.files(filepath.Dir(copied)), map[string]string{})
}
