//go:build harness

package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skillgraph/skillgraph/internal/server"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/tests/rig"
)

// installsPlugin adds a marketplace, and follows the studio's plugin through an edit.
func (d *desk) installsPlugin(owner rig.Caller, marketplace func() string) {
	owner.Must(`mutation { createCollection(name: "studio") { name } }`, nil)
	id := owner.Create("kiln-firing", kilnDescription, "Hold at cone six.", "collection", "studio", "userFacing", true)
	d.run("", "claude", "plugin", "marketplace", "add", marketplace())
	d.run("", "claude", "plugin", "install", "studio@skillgraph", "--yes")
	d.wantIn(d.ask("Good morning.", claudeCode.start).text, "studio:kiln-firing: "+kilnDescription)

	owner.SetBody(id, "Hold at cone ten.")
	d.run("", "claude", "plugin", "marketplace", "update", "skillgraph")
	d.run("", "claude", "plugin", "update", "studio@skillgraph", "--yes")
	d.run("", "skillgraph", "install", claudeCode.name)
	d.run("", "skillgraph", "use", "studio")
	for _, command := range []string{"/studio:kiln-firing", "/kiln-firing"} {
		d.wantOnce(d.ask(command+" mugs", claudeCode.start).text, "Hold at cone ten.")
	}
}

func TestClaudeCodeInstallsACollectionThroughACommand(t *testing.T) {
	t.Run("from a local server's marketplace", func(t *testing.T) {
		d := claudeCode.desk(t)
		d.installsPlugin(d.registry.Caller, func() string { return d.registry.URL + "/marketplace.json" })
	})
	t.Run("with a login", func(t *testing.T) {
		d := claudeCode.desk(t)
		ada := d.registry.User("ada", skill.Editor)
		d.run(ada.Token, "skillgraph", "login")
		d.installsPlugin(ada, func() string { return strings.TrimSpace(d.run("", "skillgraph", "plugin")) })
	})
}

func TestClaudeCodeInstallsACollectionAsAnArchive(t *testing.T) {
	d := claudeCode.desk(t)
	front := httptest.NewUnstartedServer(nil)
	d.check(front.Listener.Close())
	var err error
	front.Listener, err = net.Listen("tcp", "192.0.2.1:0") // ./run puts that on loopback
	d.check(err)
	ada := d.registry.User("ada", skill.Editor)
	d.registry.Stop()
	s := rig.Start(t, server.Config{
		DB: d.registry.DB, PublicRead: true, BehindProxy: true, PublicURL: "https://" + front.Listener.Addr().String(),
	})
	ada.URL = s.URL
	behind, _ := url.Parse(s.URL)
	front.Config.Handler = httputil.NewSingleHostReverseProxy(behind)
	front.TLS = &tls.Config{Certificates: []tls.Certificate{d.trustedCertificate(net.ParseIP("192.0.2.1"))}}
	front.StartTLS()
	t.Cleanup(front.Close)

	d.run(ada.Token, "skillgraph", "login", s.URL)
	d.installsPlugin(ada, func() string { return front.URL + "/marketplace.json" })
}

func (d *desk) trustedCertificate(address net.IP) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	d.check(err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{address}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	data, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	d.check(err)
	path := filepath.Join(d.home, "trusted.pem")
	d.write(path, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: data})))
	d.env = append(d.env, "NODE_EXTRA_CA_CERTS="+path)
	return tls.Certificate{Certificate: [][]byte{data}, PrivateKey: key}
}
