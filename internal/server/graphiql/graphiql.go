// Package graphiql serves GraphiQL, opening on working examples.
package graphiql

import (
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed assets page.html start.js page.css
var files embed.FS

// An asset is a file of an npm package. The Makefile fetches these same versions into the assets folder.
type asset struct{ URL, Integrity string }

var pinned = []asset{
	{"graphiql@4.1.2/graphiql.min.css", "sha384-1el1QShFBnnXTx9x/Cprg82hZWKt0ry29OAYIXt05swbi0KcZDFoj0CWguMpopJr"},
	{
		"react@18.3.1/umd/react.production.min.js",
		"sha384-DGyLxAyjq0f9SPpVevD6IgztCFlnMF6oW/XQGmfe+IsZ8TqEiDrcHkMLKI6fiB/Z",
	},
	{
		"react-dom@18.3.1/umd/react-dom.production.min.js",
		"sha384-gTGxhz21lVGYNMcdJOyq01Edg0jhn/c22nsx0kyqP0TxaV5WVdsSH1fSDUf5YJj1",
	},
	{"graphiql@4.1.2/graphiql.min.js", "sha384-9XdHu7ajgGJziD4J1zNBKQ842Q/+zZfDv+ib1eMhZWBH6hPAs806x+Jbcf0yNO6B"},
}

const cdn = "https://cdn.jsdelivr.net"

// Page serves the page itself.
func Page(w http.ResponseWriter, _ *http.Request) {
	sources := "'self'"
	assets := make([]asset, len(pinned))
	for i, a := range pinned {
		local := "assets/" + path.Base(a.URL)
		if _, err := fs.Stat(files, local); err == nil {
			a.URL = "/graphiql/" + local
		} else {
			a.URL = cdn + "/npm/" + a.URL
			sources = "'self' " + cdn
		}
		assets[i] = a
	}
	w.Header().Set("Content-Security-Policy",
		strings.ReplaceAll("default-src 'none'; script-src FROM; style-src FROM 'unsafe-inline'; "+
			"font-src data:; img-src data:; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'", "FROM",
			sources))
	page, err := template.ParseFS(files, "page.html")
	if err == nil {
		err = page.Execute(w, assets)
	}
	if err != nil {
		http.Error(w, "the page could not be made", http.StatusInternalServerError)
	}
}

// Files serves what the page loads, below /graphiql/.
func Files() http.Handler { return http.StripPrefix("/graphiql/", http.FileServerFS(files)) }
