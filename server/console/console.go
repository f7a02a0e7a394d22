package console

import (
	"github.com/skillgraph/skillgraph/server/gate"
	"net/http"
)

func Routes(g *gate.Gate) map[string]http.Handler { return nil }
