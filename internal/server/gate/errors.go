package gate

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/skill"
)

var statuses = map[skill.Code]int{
	skill.NotFound:        http.StatusNotFound,
	skill.Recalled:        http.StatusGone,
	skill.Invalid:         http.StatusBadRequest,
	skill.Conflict:        http.StatusConflict,
	skill.Unauthenticated: http.StatusUnauthorized,
	skill.Forbidden:       http.StatusForbidden,
	skill.TooLarge:        http.StatusRequestEntityTooLarge,
	skill.Unavailable:     http.StatusServiceUnavailable,
	skill.Internal:        http.StatusInternalServerError,
}

// Status returns the HTTP status for an error, and sets the headers that go with it.
func Status(header http.Header, err error) int {
	if limited, ok := errors.AsType[budget.Exhausted](err); ok {
		header.Set("Retry-After", strconv.Itoa(limited.RetryAfter()))
		return http.StatusTooManyRequests
	}
	code := skill.AsError(err).Code
	if code == skill.Unauthenticated && header.Get("WWW-Authenticate") == "" {
		header.Set("WWW-Authenticate", "Bearer")
	}
	return statuses[code]
}

// WriteError answers with an error in GraphQL's shape, which every route but the console's shares.
func WriteError(w http.ResponseWriter, err error) {
	e := skill.AsError(err)
	WriteJSON(w, Status(w.Header(), err), map[string]any{
		"errors": []any{map[string]any{"message": e.Message, "extensions": e.Extensions()}},
	})
}

// WriteJSON answers with a JSON document.
func WriteJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // fails only when the client has gone
}
