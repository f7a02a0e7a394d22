package gate

import (
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// Route is a handler that needs a session. If it fails, it must not have written anything.
type Route func(http.ResponseWriter, *http.Request, *registry.Session) error

// Handle admits a request, and runs route with its session in the caller's slot for computing.
func (g *Gate) Handle(route Route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.writeFailure(w, r, g.serve(w, r, route))
	})
}

func (g *Gate) serve(w http.ResponseWriter, r *http.Request, route Route) error {
	pass, session, err := g.Admit(w, r, Secret(r), r.Header.Get(PositionHeader))
	if err != nil {
		return err
	}
	defer pass.Close()
	if err := pass.Meter.Work(); err != nil {
		return err
	}
	return route(pass, r, session)
}

// HandleStranger runs a route that needs no session, at the cost of the request's address.
func (g *Gate) HandleStranger(route func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pass, err := g.AdmitStranger(w, r)
		if err != nil {
			g.writeFailure(w, r, err)
			return
		}
		defer pass.Close()
		g.writeFailure(w, r, route(pass, r))
	})
}

// writeFailure logs an error and answers with it, unless it is nil.
func (g *Gate) writeFailure(w http.ResponseWriter, r *http.Request, err error) {
	if err != nil {
		g.LogCause(r, err)
		WriteError(w, err)
	}
}

// LogCause logs the part of an error that the caller is not shown.
func (g *Gate) LogCause(r *http.Request, err error) {
	if e := skill.AsError(err); e.Cause != nil && r.Context().Err() == nil {
		g.options.Log.Error("a request failed", "route", r.Pattern, "code", e.Code, "error", e.Cause)
	}
}
