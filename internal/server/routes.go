package server

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/graph"
	"github.com/skillgraph/skillgraph/internal/server/budget"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/console"
	"github.com/skillgraph/skillgraph/internal/server/discovery"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/server/gql"
	"github.com/skillgraph/skillgraph/internal/server/graphiql"
	"github.com/skillgraph/skillgraph/internal/server/mcpserver"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/seeds"
)

func (s *Server) handler(local bool) (http.Handler, error) {
	tools, err := seeds.OwnTools()
	if err != nil {
		return nil, err
	}
	// Some connections are left to probes, and to requests that have yet to show a token.
	s.budgets = budget.New(budget.Options{Rate: s.config.Rate, Connections: max(1, s.config.MaxConnections*9/10)})
	g := gate.New(s.registry, s.budgets, gate.Options{
		Local:          local,
		BehindProxy:    s.config.BehindProxy,
		LimitLocalUser: s.config.LimitLocalUser,
		PublicURL:      s.config.PublicURL,
		Log:            s.config.Log,
	})
	s.graphql = gql.New(g, graph.NewExecutor(s.config.Log))
	metrics := newMetrics(s.registry, s.graphql, s.budgets, s.config.Log)
	mcp := g.HandleMCP(mcpserver.Route(g, tools, s.config.Release))

	routes := map[string]http.Handler{
		"GET /graphql":                 s.graphql,
		"POST /graphql":                s.graphql,
		"GET /graphiql":                http.HandlerFunc(graphiql.Page),
		"GET /graphiql/":               graphiql.Files(),
		"GET /metrics":                 g.Handle(metrics.serve),
		"GET /api/chat/commands":       g.Handle(serveCommands),
		"GET /files/{skill}/{path...}": g.Handle(serveFile),
		"POST /mcp":                    mcp,
		"POST /register":               http.HandlerFunc(gate.RefuseRegistration),
	}
	for pattern, route := range discovery.PluginRoutes(g) {
		routes[pattern] = g.Handle(route)
	}
	maps.Copy(routes, s.downloads.Routes(g))
	pages := console.Options{Registry: s.registry, Provider: s.provider}
	maps.Copy(routes, console.Routes(g, pages))
	for pattern, handler := range routes {
		routes[pattern] = g.SameOrigin(handler)
	}
	for pattern, route := range discovery.Routes(s.config.Release) {
		routes[pattern] = g.SameOrigin(g.Handle(route))
		if s.config.PublicRead {
			routes[pattern] = gate.AnyOrigin(g.Handle(route))
			routes[strings.Replace(pattern, http.MethodGet, http.MethodOptions, 1)] = routes[pattern]
		}
	}
	for pattern, handler := range routes {
		routes[pattern] = g.OwnerOnly(handler)
	}
	routes["GET /healthz"] = g.SameOrigin(http.HandlerFunc(serveHealth))
	routes["GET /readyz"] = g.SameOrigin(http.HandlerFunc(s.serveReadiness))
	s.patterns = slices.Sorted(maps.Keys(routes))

	mux := http.NewServeMux()
	for pattern, handler := range routes {
		mux.Handle(pattern, metrics.observe(pattern, handler))
	}
	return withMissingPage(mux, g.OwnerOnly(g.SameOrigin(console.NotFound(g, pages)))), nil
}

// withMissingPage gives a browser a page for a path that has no route. Other clients get the mux's own 404 or 405.
func withMissingPage(mux *http.ServeMux, missing http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html") {
			if _, pattern := mux.Handler(r); pattern == "" {
				missing.ServeHTTP(w, r)
				return
			}
		}
		mux.ServeHTTP(w, r)
	})
}

// Routes lists the pattern of every route that the server answers.
func (s *Server) Routes() []string { return s.patterns }

func serveHealth(w http.ResponseWriter, _ *http.Request) {
	gate.WriteJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

// serveReadiness stays ready without the database, because reads go on and every replica
// would leave the load balancer at once. With ?writes, ready means that writes work too.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	status := http.StatusOK
	body := map[string]string{"status": "ok", "database": "up"}
	if !s.registry.Health().DatabaseUp {
		body = map[string]string{"status": "degraded", "database": "down"}
		if r.URL.Query().Has("writes") {
			status = http.StatusServiceUnavailable
		}
	}
	gate.WriteJSON(w, status, body)
}

func serveCommands(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	if err := gate.UseScope(r, session); err != nil {
		return err
	}
	menu, err := session.View().Chat().SlashCommands(nil)
	if err != nil {
		return err
	}
	return gate.WriteList(w, session.Meter, map[string]any{}, "commands", menu, func(c catalog.SlashCommand) any {
		return c
	})
}

func serveFile(w http.ResponseWriter, r *http.Request, session *registry.Session) error {
	if err := gate.UseScope(r, session); err != nil {
		return err
	}
	e, err := gate.Fetch(r, session, r.PathValue("skill"))
	if err != nil {
		return err
	}
	file, err := gate.ReadFile(r.Context(), session, e, r.PathValue("path"))
	if err == nil {
		gate.WriteDownload(w, r, file.Path, gate.Binary, file.Data)
	}
	return err
}
