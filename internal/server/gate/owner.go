package gate

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"os"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const shareWithTokens = "to share it, its owner runs `skillgraph token create`"

// OwnerOnly keeps a server without tokens to the account that started it, and root, where KnowsPeers is true.
func (g *Gate) OwnerOnly(next http.Handler) http.Handler {
	if !g.options.Local || !KnowsPeers {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !g.registry.HasTokens() && !OverSocket(r) {
			if err := requestConn(r).checkOwner(); err != nil && !g.hasNewToken(r) {
				g.writeFailure(w, r, delayRefusal(r, err))
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// OverSocket reports whether a request came by the socket of the owner's own registry, which only they can open.
func OverSocket(r *http.Request) bool {
	_, ok := requestConn(r).Conn.(*net.UnixConn)
	return ok
}

// hasNewToken reports whether a request carries a first token that another process has only just made.
func (g *Gate) hasNewToken(r *http.Request) bool {
	secret := Secret(r)
	if secret == "" {
		return false
	}
	_, err := g.Authenticate(r, secret)
	return err == nil
}

// errPeerUnknown means that no process on this machine holds the other end of a connection.
var errPeerUnknown = errors.New("the peer's socket is closed, or is not on this machine")

// checkOwner fails unless the other end of the connection belongs to this process's account, or to root.
func (c *conn) checkOwner() error {
	c.ownerOnce.Do(func() {
		uid, err := peerUID(addrPort(c.RemoteAddr()), addrPort(c.LocalAddr()))
		switch {
		case err != nil:
			c.ownerErr = &skill.Error{
				Code:    skill.Forbidden,
				Message: "this server has no tokens, and cannot tell which account is calling; " + shareWithTokens,
				Cause:   err,
			}
		case uid != 0 && uid != os.Geteuid():
			c.ownerErr = skill.Errorf(skill.Forbidden,
				"this server has no tokens, so it answers only the account that started it; %s", shareWithTokens)
		}
	})
	return c.ownerErr
}

// addrPort gives an IPv4 address in its own form, even if it was mapped into IPv6.
func addrPort(addr net.Addr) netip.AddrPort {
	tcp, _ := addr.(*net.TCPAddr)
	both := tcp.AddrPort()
	return netip.AddrPortFrom(both.Addr().Unmap(), both.Port())
}
