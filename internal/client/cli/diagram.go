package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A node is a skill, tool, rule or schema.
type node struct {
	kind skill.Kind
	name string
}

func (n node) String() string {
	if n.kind == skill.KindSkill {
		return skill.OneLine(n.name)
	}
	return nounOf(n.kind) + " " + skill.OneLine(n.name)
}

// An edge leads from a skill to what it uses. One that is not required is a mention.
type edge struct {
	from, to          node
	required, missing bool
}

func (e edge) verb() string {
	switch {
	case e.to.kind != skill.KindSkill:
		return "uses"
	case e.required:
		return "requires"
	}
	return "mentions"
}

// formatFlag is the value of --format.
type formatFlag string

func (f *formatFlag) String() string { return string(*f) }
func (f *formatFlag) Type() string   { return "text|dot|mermaid" }

func (f *formatFlag) Set(text string) error {
	*f = formatFlag(strings.ToLower(text))
	if !slices.Contains([]formatFlag{"text", "dot", "mermaid"}, *f) {
		return errors.New("it must be text, dot or mermaid")
	}
	return nil
}

// printGraph prints edges, around a centre if there is one. Where text has none to show, it says why.
func printGraph(a *app, format formatFlag, edges []edge, centre *node, empty string) {
	switch {
	case format == "dot":
		a.printf("%s", newDiagram(edges, centre).dot())
	case format == "mermaid":
		a.printf("%s", newDiagram(edges, centre).mermaid())
	case len(edges) == 0:
		a.notef("%s", empty)
	default:
		a.printf("%s", outline(edges, centre))
	}
}

var passives = map[string]string{"uses": "used by", "requires": "required by", "mentions": "mentioned by"}

// outline puts each skill's edges under its name, or all edges under the centre's.
func outline(edges []edge, centre *node) string {
	var text strings.Builder
	var heading node
	for _, e := range edges {
		subject, verb, object := e.from, e.verb(), e.to
		if centre != nil && e.from != *centre {
			subject, verb, object = e.to, passives[verb], e.from
		}
		if subject != heading {
			heading = subject
			fmt.Fprintln(&text, heading)
		}
		fmt.Fprintf(&text, "  %-13s %s", verb, object)
		if e.missing {
			text.WriteString(" (missing)")
		}
		text.WriteString("\n")
	}
	return text.String()
}

// A diagram numbers the nodes of some edges, so that a name is only ever a label.
type diagram struct {
	edges   []edge
	nodes   []node
	numbers map[node]int
	missing map[node]bool
}

func newDiagram(edges []edge, centre *node) *diagram {
	d := &diagram{edges: edges, numbers: map[node]int{}, missing: map[node]bool{}}
	if centre != nil {
		d.add(*centre)
	}
	for _, e := range edges {
		d.add(e.from)
		d.add(e.to)
		d.missing[e.to] = e.missing
	}
	return d
}

func (d *diagram) add(n node) {
	if _, ok := d.numbers[n]; !ok {
		d.numbers[n] = len(d.nodes)
		d.nodes = append(d.nodes, n)
	}
}

func (d *diagram) label(n node) string {
	if d.missing[n] {
		return n.String() + " (missing)"
	}
	return n.String()
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func (d *diagram) dot() string {
	var text strings.Builder
	text.WriteString("digraph skills {\n  rankdir=LR;\n  node [shape=box];\n")
	for i, n := range d.nodes {
		fmt.Fprintf(&text, `  n%d [label="%s"`, i, dotEscapes.Replace(d.label(n)))
		if n.kind != skill.KindSkill {
			text.WriteString(", shape=ellipse")
		}
		if d.missing[n] {
			text.WriteString(", color=red")
		}
		text.WriteString("];\n")
	}
	for _, e := range d.edges {
		fmt.Fprintf(&text, "  n%d -> n%d", d.numbers[e.from], d.numbers[e.to])
		if !e.required {
			text.WriteString(" [style=dashed]")
		}
		text.WriteString(";\n")
	}
	return text.String() + "}\n"
}

func (d *diagram) mermaid() string {
	var text strings.Builder
	text.WriteString("flowchart LR\n")
	for i, n := range d.nodes {
		shape := `  n%d["%s"]` + "\n"
		if n.kind != skill.KindSkill {
			shape = `  n%d(["%s"])` + "\n"
		}
		fmt.Fprintf(&text, shape, i, mermaidText(d.label(n)))
		if d.missing[n] {
			fmt.Fprintf(&text, "  style n%d stroke:red\n", i)
		}
	}
	for _, e := range d.edges {
		arrow := "-->"
		if !e.required {
			arrow = "-.->"
		}
		fmt.Fprintf(&text, "  n%d %s n%d\n", d.numbers[e.from], arrow, d.numbers[e.to])
	}
	return text.String()
}

// mermaidText writes as a code each sign that Mermaid could read as its own syntax, as Markdown or as HTML.
func mermaidText(label string) string {
	var text strings.Builder
	for _, r := range label {
		if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -_()", r) {
			text.WriteRune(r)
		} else {
			fmt.Fprintf(&text, "#%d;", r)
		}
	}
	return text.String()
}
