package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/install"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A claim says which install has answered an event.
type claim struct {
	Event, Install string
	At             time.Time
}

// claim reports whether this install is the one to answer.
// A harness runs a user's and a project's at once, or one after the other.
func (r *reply) claim(e *harness.Event) (ours bool) {
	lasts := max(5*time.Second, r.Patience)
	mine := claim{fingerprint(e.Name, e.Source, e.Prompt, e.AgentID, string(e.ToolInput)), r.Install, time.Now()}
	ours = true // also where no claim can be written
	// Claims last for seconds, and each event writes one, so the file is changed in place. A torn one has none.
	_ = os.MkdirAll(r.StateDir, 0o700)
	_ = lockedfile.Transform(filepath.Join(r.StateDir, "claims-"+r.memory.key), func(data []byte) ([]byte, error) {
		var claims []claim
		_ = json.Unmarshal(data, &claims)
		claims = slices.DeleteFunc(claims, func(c claim) bool { return mine.At.Sub(c.At).Abs() > lasts })
		claims = slices.DeleteFunc(claims, func(c claim) bool {
			return c.Event == mine.Event && c.Install == mine.Install
		})
		ours = !slices.ContainsFunc(claims, func(c claim) bool { return c.Event == mine.Event })
		if ours {
			claims = append(claims, mine)
		}
		return json.Marshal(claims[max(0, len(claims)-maxClaims):])
	})
	return ours
}

const maxClaims = 32

// fingerprint tells the events of a few seconds apart, and is too short to give a prompt away.
func fingerprint(parts ...string) string { return skill.HashOf(parts...).String()[:5] }

// leftToOwnHook reports whether another harness has borrowed this hook, and has one of its own too.
func (h Hook) leftToOwnHook(e *harness.Event) bool {
	borrower := h.Harness.Borrower(e)
	return borrower != nil && slices.ContainsFunc(install.TargetsFrom(borrower, e.Dir), install.Target.Installed)
}
