package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/server/access"
	"github.com/skillgraph/skillgraph/internal/server/catalog"
	"github.com/skillgraph/skillgraph/internal/server/registry"
	"github.com/skillgraph/skillgraph/internal/skill"
)

type toolsPage struct {
	// Gaps are the tools that skills use and that have no command, the most used first.
	// Past a few they are folded away.
	Gaps, MoreGaps, Tools []toolRow
	GapCount              int
	MayWrite              bool
}

type toolRow struct {
	skill.Tool
	Skills          []*catalog.Entry
	Uses            int
	Editable, Saved bool
}

func showTools(v *visit) error {
	const unfolded = 8
	usage := v.View().Graph().ToolUsage()
	page := toolsPage{MayWrite: v.MayDefine()}
	tools := map[string]skill.Tool{}
	for name := range usage {
		tools[name], _ = v.View().Definitions().Tool(name) // an unknown one stays zero
	}
	for _, tool := range v.View().Definitions().Tools(false) {
		tools[tool.Name] = tool
	}
	for name, tool := range tools {
		row := toolRow{Tool: tool, Skills: usage[name], Uses: len(usage[name]), Saved: name == v.form.Get("saved")}
		row.Name = name
		row.Editable = page.MayWrite && skill.ValidateIdentifier("", name) == nil
		if row.Uses > 0 && (tool.CLICommand == "" || tool.Archived) {
			page.Gaps = append(page.Gaps, row)
		} else {
			page.Tools = append(page.Tools, row)
		}
	}
	slices.SortFunc(page.Gaps, func(a, b toolRow) int { return cmp.Or(b.Uses-a.Uses, strings.Compare(a.Name, b.Name)) })
	slices.SortFunc(page.Tools, func(a, b toolRow) int { return strings.Compare(a.Name, b.Name) })
	page.GapCount = len(page.Gaps)
	if page.GapCount > unfolded {
		page.Gaps, page.MoreGaps = page.Gaps[:unfolded], page.Gaps[unfolded:]
	}
	return v.render(http.StatusOK, "tools", "Tools", page)
}

func saveTool(v *visit) error {
	name := strings.TrimSpace(v.form.Get("name"))
	if err := checkToolIsAsShown(v, name); err != nil {
		return err
	}
	edit := func(t *skill.Tool) { t.CLICommand = v.form.Get("command") }
	result, err := v.Definitions().Submit(v.r.Context(), registry.PutTool(name, edit), access.IfNeeded, "")
	switch {
	case err != nil:
		return err
	case len(result.Proposals) > 0:
		return v.done(proposalPath(result.Proposals[0].ID))
	case result.Waits:
		return v.done("/proposals")
	}
	return v.done("/tools?saved=" + url.QueryEscape(name) + "#saved")
}

// checkToolIsAsShown keeps a save from replacing a command that the user has not seen.
// The form that adds a tool shows none.
func checkToolIsAsShown(v *visit, name string) error {
	tool, _ := v.View().Definitions().Tool(name) // an unknown one stays zero
	if tool.CLICommand == "" || tool.CLICommand == v.form.Get("was") || tool.CLICommand == v.form.Get("command") {
		return nil
	} else if !v.form.Has("was") {
		return skill.Errorf(skill.Conflict, "%s exists already, with the command %s; change it in its own row",
			tool.Name, skill.Quote(tool.CLICommand))
	}
	return skill.Errorf(skill.Conflict,
		"someone has changed the command of %s to %s meanwhile; reload the page to change it again", tool.Name,
		skill.Quote(tool.CLICommand))
}
