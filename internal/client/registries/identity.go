package registries

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func (m Machine) identityPath(address string) string {
	return filepath.Join(m.StateDir, "registry-"+skill.HashOf(address).String()[:16])
}

// LastIdentity is that of the registry that last answered at an address; empty if none has.
func (m Machine) LastIdentity(address string) string {
	data, _ := safefile.Read(m.identityPath(address))
	return string(data)
}

// ExpectedIdentity is that of the registry that is about to answer at an address; empty if that is not known.
func (m Machine) ExpectedIdentity(address string) string {
	last, ownID := m.LastIdentity(address), m.LastIdentity(Local)
	if last == "" && (address == Local || address == Default) {
		last = m.Own.LastServer().Registry
	}
	if address != Default || ownID == "" {
		return last
	}
	// A server may have come or gone at the default address since the last command.
	ctx, cancel := context.WithTimeout(context.Background(), client.Patience(100*time.Millisecond))
	defer cancel()
	conn, err := dialDefaultAddress(ctx)
	if own.IsRefused(err) {
		return ownID
	} else if err != nil {
		return last
	}
	_ = conn.Close() // nothing was sent
	running, _ := m.Own.Running()
	if servesOwn := running && !m.Own.LastServer().Background; last == ownID && !servesOwn && isForUs(ctx) {
		return ""
	}
	return last
}

// noteIdentity remembers which registry answered, and tells the person if that is another than before.
func (m Machine) noteIdentity(c *client.Client, address, id string) {
	last := m.Remember(address, id)
	if address == Default && c.URL() == Local {
		m.Remember(Local, id)
	}
	switch {
	case last == "" || last == id:
	case address == Default && c.URL() == Local:
		m.Switched(c, fmt.Sprintf("this is %s, and not the registry that you used last", OwnName))
	case address == Default && last == m.LastIdentity(Local):
		m.Switched(c, fmt.Sprintf("the server at %s answers in place of %s; `--url %s` reaches yours",
			DefaultURL, OwnName, Local))
	default:
		m.Switched(c, "the registry at "+c.URL()+" is not the one that you used there before")
	}
}

// Remember notes which registry is at an address, and returns the identity that it replaces.
// In a sandbox that may fail, and the next command notices too.
func (m Machine) Remember(address, id string) (last string) {
	if last = m.LastIdentity(address); last != id && id != "" {
		_ = safefile.Write(m.identityPath(address), safefile.Cached, []byte(id))
	}
	return last
}
