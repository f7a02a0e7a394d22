package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client/harness"
	"github.com/skillgraph/skillgraph/internal/client/importer"
	"github.com/skillgraph/skillgraph/internal/client/install"
	"github.com/skillgraph/skillgraph/internal/client/project"
	"github.com/skillgraph/skillgraph/internal/client/registries"
	"github.com/skillgraph/skillgraph/internal/skill"
)

func printAddition(ctx context.Context, a *app, im *importer.Importer, p *project.Project) {
	const maxWarnings = 5
	for _, warning := range im.Warnings[:min(len(im.Warnings), maxWarnings)] {
		a.notef("warning: %s", warning)
	}
	if more := len(im.Warnings) - maxWarnings; more > 0 {
		a.notef("There are %d more warnings. `skillgraph pull --dry-run` shows them all.", more)
	}
	names := map[string][]string{}
	for _, r := range im.Results {
		if staysOut := r.Outcome == importer.Unchanged && r.Remedy != nil; !staysOut {
			names[r.Outcome] = append(names[r.Outcome], r.Name)
		}
		if r.Message != nil {
			a.notef("%-9s %s", strings.ToLower(r.Outcome), *r.Message)
		}
	}
	for _, line := range [][2]string{
		{importer.Created, "Added %s to the collection %s: %s."}, {importer.Updated, "Updated %s in %s: %s."},
		{importer.Proposed, "Proposed %s for %s: %s."}, {importer.Unchanged, "%s in %s needed no update: %s."},
	} {
		if some := names[line[0]]; some != nil {
			a.printf(line[1], count(len(some), "skill"), im.Collection, skill.ListNames(some, len(some)))
		}
	}
	for _, namesake := range p.Namesakes(ctx, im.Client) {
		if skill.ParseRef(namesake.Name).Collection == im.Collection {
			a.notef("%s: %s.", namesake.Name, namesake.Detail)
		}
	}
	if url := im.Client.URL(); url != registries.Local && names[importer.Created] != nil {
		a.printf("They are in the registry at %s, where everyone who sees the collection can read them.", url)
	}
	if remote := im.RemoteOfCheckout(); remote != "" {
		a.printf("`skillgraph pull` follows %s, and not your clone. To take changes from the clone, run `add` again.", remote)
	}
	printNextStep(a, p)
	if names[importer.Created] != nil {
		a.printf("`skillgraph teach --generate` has your agent write examples, so that more prompts find them.")
	}
	if names[importer.Refused] != nil {
		a.notef("%s could not be added. The reasons are above.", count(len(names[importer.Refused]), "skill"))
	}
}

func printNextStep(a *app, p *project.Project) {
	if !p.Global {
		a.printf("This project uses them, through %s.", p.Manifest.Path)
	}
	for _, h := range harness.All {
		if slices.ContainsFunc(install.TargetsFrom(h, "."), install.Target.Installed) {
			a.printf("Your agents have them now. `skillgraph list` shows them, and `skillgraph pull` updates them.")
			return
		}
	}
	a.printf("Next, run `skillgraph install` to connect your coding agents.")
}
