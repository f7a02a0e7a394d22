package store

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/store/storetest"
)

// clearPostgresVariables keeps this machine's own settings out of a test.
func clearPostgresVariables(t *testing.T) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "PG") {
			t.Setenv(name, "")
			check(t, os.Unsetenv(name))
		}
	}
}

func TestURLsThatPsqlTakesAreReadOrRefusedWithTheCause(t *testing.T) {
	clearPostgresVariables(t)
	for location, want := range map[string]string{
		"postgres://u:p%40'@localhost/d": `dbname='d' host='localhost' password='p@\'' sslmode='prefer' user='u'`,
		"postgresql://db.example/d":      `dbname='d' host='db.example'`,
		"postgres://a:1,[::1],b:3/d?sslmode=require": `dbname='d' ` +
			`host='a,::1,b' port='1,5432,3' sslmode='require'`,
		"postgres://127.0.0.1:1,a:2":                             `host='127.0.0.1,a' port='1,2'`,
		"postgres://%2Frun%2Fpg/d":                               `dbname='d' host='/run/pg'`,
		"postgres:///d?host=/run/pg&keepalives_idle=5":           `dbname='d' host='/run/pg'`,
		"postgres://a?channel_binding=prefer&gssencmode=disable": `host='a'`,
		"postgres://localhost?ssl=true":                          `host='localhost' sslmode='require'`,
		"postgres://localhost?sslrootcert=ca.pem":                `host='localhost' sslrootcert='ca.pem'`,
		"postgres://a?channel_binding=require":                   "channel_binding in the URL asks for a protection",
		"postgres://a?gssencmode=require":                        "sslmode=verify-full",
		"postgres://a?sslcrl=list.pem":                           "sslcrl in the URL",
		"postgres://localhost/d?sslmode=require;x=1":             "malformed",
		"postgres://localhost/d?sslmode=verify-full%":            "malformed",
		"postgres:/u:hunter2@a/d":                                "or a postgres:// URL",
		"postgres://u:hunter2/x@a/d":                             "malformed",
		"postgres://u:hunter2%zz@a/d":                            "malformed",
	} {
		src, err := parseSource(location)
		if err == nil && src.dsn != want ||
			err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s gives %q and %v, want %s", location, src.dsn, err, want)
		}
	}
}

func TestPostgresVariablesAreTakenAsTheURLsSettingsAre(t *testing.T) {
	clearPostgresVariables(t)
	t.Setenv("PGGSSENCMODE", "disable")
	t.Setenv("PGSSLMODE", "verify-full")
	if src, err := parseSource("postgres://localhost"); err != nil || src.dsn != "host='localhost'" {
		t.Errorf("got %q and %v", src.dsn, err)
	}
	t.Setenv("PGCHANNELBINDING", "require")
	if _, err := parseSource("postgres://localhost"); err == nil ||
		!strings.Contains(err.Error(), "$PGCHANNELBINDING") {
		t.Errorf("got %v", err)
	}
}

func TestTheSecondOfTwoHostsServesWhenTheFirstIsDown(t *testing.T) {
	u, err := url.Parse(storetest.Postgres(t))
	check(t, err)
	u.RawQuery += "&keepalives_idle=30&channel_binding=prefer"
	// A folder without a socket.
	location := strings.Replace(u.String(), u.Host, url.PathEscape(t.TempDir())+","+u.Host, 1)
	populate(t, open(t, location))
}
