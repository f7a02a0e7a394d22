package console

import (
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/gate"
)

// Routes returns the console's routes.
func Routes(g *gate.Gate, options Options) map[string]http.Handler {
	c := &console{gate: g, options: options}
	return map[string]http.Handler{
		"GET /{$}":                          c.page((*visit).library),
		"GET /new":                          c.page((*visit).showNew),
		"POST /new":                         c.page((*visit).saveNew),
		"GET /skills/{ref}":                 c.page((*visit).showSkill),
		"GET /skills/{ref}/graph":           c.page((*visit).showGraph),
		"GET /skills/{ref}/files/{path...}": c.page((*visit).showFile),
		"POST /skills/{ref}/teach":          c.page((*visit).teach),
		"GET /usage":                        c.page((*visit).usage),
		"GET /skills/{ref}/edit":            c.page((*visit).showEditor),
		"POST /skills/{ref}/edit":           c.page((*visit).saveEdit),
		"GET /skills/{ref}/history":         c.page((*visit).history),
		"POST /skills/{ref}/restore":        c.page((*visit).restore),
		"POST /skills/{ref}/archive":        c.page((*visit).archive),
		"POST /skills/{ref}/unarchive":      c.page((*visit).unarchive),
		"POST /skills/{ref}/promote":        c.page((*visit).promote),
		"GET /skills/{ref}/purge":           c.page((*visit).showPurge),
		"POST /skills/{ref}/purge":          c.page((*visit).purge),
		"POST /skills/{ref}/move":           c.page((*visit).move),
		"GET /collections":                  c.page((*visit).collections),
		"POST /collections":                 c.page((*visit).createCollection),
		"GET /collections/{name}":           c.page((*visit).showCollection),
		"POST /collections/{name}":          c.page((*visit).updateCollection),
		"POST /collections/{name}/members":  c.page((*visit).changeMember),
		"GET /tools":                        c.page((*visit).tools),
		"POST /tools":                       c.page((*visit).saveTool),
		"GET /storage":                      c.page((*visit).storage),
		"POST /storage":                     c.page((*visit).purgeUser),
		"POST /skills/{ref}/propose":        c.page((*visit).propose),
		"GET /proposals":                    c.page((*visit).proposals),
		"GET /proposals/{id}":               c.page((*visit).showProposal),
		"POST /proposals/{id}":              c.page((*visit).answerProposal),
		"GET /account":                      c.page((*visit).account),
		"POST /account":                     c.page((*visit).changeToken),
		"GET /people":                       c.page((*visit).people),
		"POST /people":                      c.page((*visit).changeUser),
		"GET /webhooks":                     c.page((*visit).webhooks),
		"POST /webhooks":                    c.page((*visit).changeWebhook),
		"GET /device":                       c.page((*visit).showDevice),
		"POST /device":                      c.page((*visit).decideDevice),
		"POST /auth/device":                 c.open((*visit).startDevice),
		"POST /auth/token":                  c.open((*visit).finishDevice),
		"GET /auth/login":                   c.open((*visit).beginSignOn),
		"GET /auth/callback":                c.open((*visit).finishSignOn),
		"GET /login":                        c.open((*visit).showLogin),
		"POST /login":                       c.open((*visit).login),
		"POST /logout":                      c.open((*visit).logout),
		"GET /static/":                      http.FileServerFS(files),
	}
}

// NotFound is the page for a path that no route has.
func NotFound(g *gate.Gate, options Options) http.Handler {
	return (&console{gate: g, options: options}).page((*visit).notFound)
}
