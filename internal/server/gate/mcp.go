package gate

import (
	"net/http"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// mcpAdvice goes in a header's quoted string too, so it has no quote or backslash.
const mcpAdvice = "Skillgraph needs a token, not OAuth. " +
	"Run `skillgraph login URL` and add the MCP server as the command `skillgraph mcp`. " +
	"Or get a token from `skillgraph token create` or an admin, " +
	"and send the header `Authorization: Bearer TOKEN`."

// HandleMCP is Handle with a challenge that says how to get a token. MCP clients show that, and not the body of a 401.
func (g *Gate) HandleMCP(route Route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		err := g.serve(w, r, route)
		if skill.Is(err, skill.Unauthenticated) {
			w.Header().Set("WWW-Authenticate", `Bearer realm="skillgraph", error_description="`+mcpAdvice+`"`)
		}
		g.writeFailure(w, r, err)
	})
}

// RefuseRegistration answers an MCP client that takes a 401 for a call to use OAuth. Having found no metadata,
// it tries to register at /register (RFC 7591), and shows the answer to its user.
func RefuseRegistration(w http.ResponseWriter, _ *http.Request) {
	WriteJSON(w, http.StatusBadRequest, map[string]string{
		"error":             "invalid_client_metadata",
		"error_description": mcpAdvice,
	})
}
