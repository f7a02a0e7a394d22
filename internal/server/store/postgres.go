package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"entgo.io/ent/dialect"
	"github.com/lib/pq"

	"github.com/skillgraph/skillgraph/internal/lazy"
)

// errMalformedURL does not quote the URL, which may hold a password.
var errMalformedURL = errors.New(
	"the PostgreSQL URL is malformed; percent-encode any special characters in its password and its settings",
)

// urlParts finds a URL's list of hosts, which net/url cannot read.
var urlParts = lazy.Regexp(`(?s)^(\w+://(?:[^/?]*@)?)([^/?]*)(.*)$`)

// parsePostgres reads a URL as psql does, into settings that lib/pq takes.
func parsePostgres(location string) (source, error) {
	parts := urlParts().FindStringSubmatch(location)
	u, err := url.Parse(parts[1] + "host" + parts[3])
	if err != nil {
		return source{}, errMalformedURL
	}
	s := settings{"user": u.User.Username(), "dbname": strings.TrimPrefix(u.Path, "/")}
	s["password"], _ = u.User.Password()
	if err := s.readHosts(parts[2]); err != nil {
		return source{}, err
	}
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil { // what it could not read may be a demand for TLS
		return source{}, errMalformedURL
	}
	for key, values := range query {
		s[key] = values[len(values)-1]
	}
	if err := s.dropUnknownToDriver(); err != nil {
		return source{}, err
	}
	if err := s.chooseTLS(); err != nil {
		return source{}, err
	}
	return source{
		dialect: dialect.Postgres, location: location, name: "postgres://" + parts[2] + u.Path, dsn: s.String(),
	}, nil
}

// settings are a connection's parameters. An empty one is as if absent.
type settings map[string]string

func (s settings) String() string {
	escape := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if s[key] != "" {
			pairs = append(pairs, key+"='"+escape.Replace(s[key])+"'")
		}
	}
	return strings.Join(pairs, " ")
}

// readHosts reads "a:5432,b,[::1]:5433". A host may be a folder of sockets, percent-encoded.
func (s settings) readHosts(list string) error {
	var hosts, ports []string
	anyPort := false
	for address := range strings.SplitSeq(list, ",") {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host = strings.Trim(address, "[]")
		}
		host, err = url.PathUnescape(host)
		if err != nil || strings.Trim(port, "0123456789") != "" {
			return errMalformedURL
		}
		hosts = append(hosts, host)
		ports = append(ports, cmp.Or(port, "5432"))
		anyPort = anyPort || port != ""
	}
	s["host"] = strings.Join(hosts, ",")
	if anyPort {
		s["port"] = strings.Join(ports, ",")
	}
	return nil
}

// A libpqSetting is one that psql knows and lib/pq does not.
type libpqSetting struct {
	key, variable string
	// harmless has the values that demand nothing. Nil means every value.
	harmless []string
	// instead is what to do about any other.
	instead string
}

const verifyInstead = "sslmode=verify-full guards against a false server too; use that, and remove this"

var libpqSettings = []libpqSetting{
	// Go keeps connections alive by itself, and a silent one fails after silenceTimeout.
	{key: "keepalives"}, {key: "keepalives_idle"}, {key: "keepalives_interval"}, {key: "keepalives_count"},
	{key: "tcp_user_timeout"},
	{key: "sslcompression", variable: "PGSSLCOMPRESSION"},
	{key: "gsslib", variable: "PGGSSLIB"}, {key: "gssdelegation", variable: "PGGSSDELEGATION"},
	{key: "krbsrvname", variable: "PGKRBSRVNAME"},
	{"channel_binding", "PGCHANNELBINDING", []string{"disable", "prefer"}, verifyInstead},
	{"gssencmode", "PGGSSENCMODE", []string{"disable", "prefer"}, verifyInstead},
	{"require_auth", "PGREQUIREAUTH", []string{}, verifyInstead},
	{"requiressl", "PGREQUIRESSL", []string{"0"}, "use sslmode=require, and remove this"},
	{
		"sslcertmode", "PGSSLCERTMODE", []string{"allow"},
		"remove this, and give sslcert only if a certificate is to be sent",
	},
	{"sslcrl", "PGSSLCRL", []string{}, "remove this if you can do without the list of revoked certificates"},
	{"sslcrldir", "PGSSLCRLDIR", []string{}, "remove this if you can do without the lists of revoked certificates"},
	{
		"requirepeer", "PGREQUIREPEER", []string{},
		"remove this, and keep the socket in a folder that only PostgreSQL can write",
	},
	{"sslpassword", "", []string{}, "remove this, and give a key that is not encrypted"},
}

// dropUnknownToDriver removes those of libpqSettings that demand nothing, and refuses the others.
func (s settings) dropUnknownToDriver() error {
	for _, setting := range libpqSettings {
		if err := setting.check(setting.key+" in the URL", s[setting.key]); err != nil {
			return err
		}
		delete(s, setting.key)
		if value, set := os.LookupEnv(setting.variable); set {
			if err := setting.check("$"+setting.variable, value); err != nil {
				return err
			}
			_ = os.Unsetenv(setting.variable) // lib/pq reads the environment itself, and would refuse it
		}
	}
	return nil
}

func (l libpqSetting) check(where, value string) error {
	if value == "" || l.harmless == nil || slices.Contains(l.harmless, value) {
		return nil
	}
	return fmt.Errorf("%s asks for a protection that skillgraph's PostgreSQL driver lacks, and is not ignored; %s",
		where, l.instead)
}

// chooseTLS lets a URL that says nothing of TLS do without it, if the server is on this machine and has none.
// Any other needs it.
func (s settings) chooseTLS() error {
	if s["ssl"] == "true" { // as JDBC writes it
		s["sslmode"] = cmp.Or(s["sslmode"], "require")
		s["ssl"] = ""
	}
	config, err := pq.NewConfig(s.String())
	if err != nil {
		return fmt.Errorf("the PostgreSQL URL cannot be used: %w", err)
	}
	hosts := append([]pq.ConfigMultihost{{Host: config.Host, Hostaddr: config.Hostaddr}}, config.Multi...)
	saysNothing := config.SSLMode == "" && config.SSLRootCert == "" && config.SSLCert == "" &&
		config.SSLNegotiation != pq.SSLNegotiationDirect
	if saysNothing && !slices.ContainsFunc(hosts, isRemote) {
		s["sslmode"] = "prefer"
	}
	return nil
}

func isRemote(h pq.ConfigMultihost) bool {
	address := h.Hostaddr
	if !address.IsValid() {
		address, _ = netip.ParseAddr(h.Host)
	}
	if address.IsValid() {
		return !address.IsLoopback()
	}
	return h.Host != "localhost" && !strings.HasPrefix(h.Host, "/")
}
