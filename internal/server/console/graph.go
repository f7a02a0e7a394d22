package console

import (
	"fmt"
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A skill's neighbourhood is three columns: the skills that refer to it, the skill, and what it uses.
const (
	nodeWidth, nodeHeight, rowHeight, columnWidth = 230, 44, 54, 330
	maxInColumn, labelLength                      = 25, 26
)

type graphPage struct {
	*catalog.Entry
	Width, Height int
	Nodes         []node
}

type node struct {
	Name, Kind, Link string
	// Class styles the node and its edge. Edge is the path of the arrow to or from the skill.
	Class, Edge string
	X, Y        int
}

// Label is as much of the name as fits.
func (n node) Label() string { return skill.Shorten(n.Name, labelLength) }

func showGraph(v *visit) error {
	e, err := v.fetch()
	if err != nil {
		return err
	}
	var users []node
	requiring, mentioning := v.View().Graph().ByNeed(v.View().Graph().ReferencedBy(e), e.Skill)
	for _, from := range requiring {
		n := skillNode(from, "requires it")
		n.Class = "required"
		users = append(users, n)
	}
	for _, from := range mentioning {
		users = append(users, skillNode(from, "mentions it"))
	}
	self := skillNode(e, "open this skill")
	self.Link = skillPath(e.ID)
	self.Class = "self"
	columns := [][]node{capped(users), {self}, capped(usersOf(v, e))}
	page := graphPage{
		Entry: e, Width: 2*columnWidth + nodeWidth + 8, Height: rowHeight * max(1, len(columns[0]), len(columns[2])),
	}
	middle := page.Height / 2
	for i, column := range columns {
		for row, n := range column {
			centre := middle + (2*row+1-len(column))*rowHeight/2
			n.X = 4 + i*columnWidth
			n.Y = centre - nodeHeight/2
			n.Edge = [...]string{
				curve(n.X+nodeWidth, centre, middle), "", curve(n.X-columnWidth+nodeWidth, middle, centre),
			}[i]
			page.Nodes = append(page.Nodes, n)
		}
	}
	return v.render(http.StatusOK, "graph", "Neighbours of "+e.Name, page)
}

func skillNode(e *catalog.Entry, kind string) node {
	if e.Collection != "" {
		kind = skill.Shorten(e.Collection.Name(), labelLength/2) + " · " + kind
	}
	return node{Name: e.Name, Kind: kind, Link: skillPath(e.ID) + "/graph"}
}

func usersOf(v *visit, e *catalog.Entry) (nodes []node) {
	for _, r := range v.View().Graph().References(e) {
		n := node{Name: r.Name, Kind: "missing skill", Class: "missing"}
		if r.Skill != nil {
			n = skillNode(r.Skill, "skill")
		}
		if r.Required {
			n.Kind += ", required"
			n.Class += " required"
		}
		nodes = append(nodes, n)
	}
	for _, tool := range v.View().Definitions().ToolsOf(e) {
		nodes = append(nodes, node{
			Name: tool.Name, Kind: "tool", Link: "/tools#tool-" + tool.Name, Class: "definition",
		})
	}
	for _, rule := range e.Rules {
		nodes = append(nodes, node{Name: rule.ID, Kind: "rule", Class: "definition"})
	}
	for _, schema := range e.Schemas {
		nodes = append(nodes, node{Name: schema.Name, Kind: "schema", Class: "definition"})
	}
	return nodes
}

func capped(nodes []node) []node {
	if len(nodes) <= maxInColumn {
		return nodes
	}
	return append(nodes[:maxInColumn], node{
		Name: fmt.Sprintf("and %d more", len(nodes)-maxInColumn), Class: "definition",
	})
}

// curve crosses the gap that starts at x.
func curve(x, fromY, toY int) string {
	const gap = columnWidth - nodeWidth
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x, fromY, x+gap/2, fromY, x+gap/2, toY, x+gap, toY)
}
