package registries

import (
	"fmt"
	"path/filepath"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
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
		m.Switched(c, "another registry answers at "+c.URL()+" than the one that you used there before")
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
