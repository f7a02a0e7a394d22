package console

import (
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/gate"
)

// Routes returns the console's routes.
func Routes(g *gate.Gate, options Options) map[string]http.Handler {
	c := &console{gate: g, options: options}
	return map[string]http.Handler{
		"GET /{$}":                          c.page(showLibrary),
		"GET /new":                          c.page(showNew),
		"POST /new":                         c.page(saveNew),
		"GET /skills/{ref}":                 c.page(showSkill),
		"GET /skills/{ref}/graph":           c.page(showGraph),
		"GET /skills/{ref}/files/{path...}": c.page(showFile),
		"POST /skills/{ref}/teach":          c.page(teachSkill),
		"GET /skills/{ref}/files":           c.page(showFiles),
		"POST /skills/{ref}/files":          c.page(changeFiles),
		"GET /skills/{ref}/image/{path...}": c.page(showPicture),
		"GET /skills/{ref}/archive":         c.page(archiveSkill),
		"GET /skills/{ref}/move":            c.page(moveSkill),
		"GET /skills/{ref}/promote":         c.page(promoteSkill),
		"GET /upload":                       c.page(showUpload),
		"POST /upload":                      c.page(receiveUpload),
		"GET /teach":                        c.page(showLesson),
		"POST /teach":                       c.page(settleTask),
		"POST /skills/{ref}/report":         c.page(fileReport),
		"POST /reports":                     c.page(closeReport),
		"GET /todo":                         c.page(showAttention),
		"GET /skills/{ref}/audit":           c.page(showAudit),
		"GET /usage":                        c.page(showUsage),
		"GET /skills/{ref}/edit":            c.page(showEditor),
		"POST /skills/{ref}/edit":           c.page(saveEdit),
		"GET /skills/{ref}/history":         c.page(showHistory),
		"GET /skills/{ref}/upstream":        c.page(showUpstream),
		"POST /skills/{ref}/restore":        c.page(restoreRevision),
		"POST /skills/{ref}/archive":        c.page(archiveSkill),
		"POST /skills/{ref}/unarchive":      c.page(unarchiveSkill),
		"POST /skills/{ref}/deprecate":      c.page(deprecateSkill),
		"GET /skills/{ref}/recall":          c.page(showRecall),
		"POST /skills/{ref}/recall":         c.page(recallSkill),
		"POST /skills/{ref}/lift":           c.page(liftRecall),
		"POST /skills/{ref}/promote":        c.page(promoteSkill),
		"GET /skills/{ref}/purge":           c.page(showPurge),
		"POST /skills/{ref}/purge":          c.page(purgeSkill),
		"POST /skills/{ref}/move":           c.page(moveSkill),
		"GET /collections":                  c.page(listCollections),
		"POST /collections":                 c.page(createCollection),
		"GET /collections/{name}":           c.page(showCollection),
		"POST /collections/{name}":          c.page(updateCollection),
		"POST /collections/{name}/members":  c.page(changeMember),
		"GET /tools":                        c.page(showTools),
		"POST /tools":                       c.page(saveTool),
		"GET /storage":                      c.page(showStorage),
		"POST /storage":                     c.page(purgeUser),
		"POST /skills/{ref}/propose":        c.page(proposeRestore),
		"GET /proposals":                    c.page(listProposals),
		"GET /proposals/{id}":               c.page(showProposal),
		"POST /proposals/{id}":              c.page(answerProposal),
		"GET /account":                      c.page(showOwnTokens),
		"POST /account":                     c.page(changeToken),
		"GET /people":                       c.page(showPeople),
		"POST /people":                      c.page(changeUser),
		"GET /webhooks":                     c.page(listWebhooks),
		"POST /webhooks":                    c.page(changeWebhook),
		"GET /device":                       c.page(showDevice),
		"POST /device":                      c.page(decideDevice),
		"POST /auth/device":                 c.open(startDevice),
		"POST /auth/token":                  c.open(finishDevice),
		"POST /auth/handover":               c.page(startHandover),
		"GET /auth/handover":                c.open(finishHandover),
		"GET /auth/login":                   c.open(beginSignOn),
		"GET /auth/callback":                c.open(finishSignOn),
		"GET /login":                        c.open(showLogin),
		"POST /login":                       c.open(login),
		"POST /logout":                      c.open(logout),
		"GET /static/":                      http.FileServerFS(files),
	}
}

// NotFound is the page for a path that no route has.
func NotFound(g *gate.Gate, options Options) http.Handler {
	return (&console{gate: g, options: options}).page(showNotFound)
}
