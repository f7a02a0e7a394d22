package dirsync

import (
	"context"
	"path/filepath"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/skilldir"
	"github.com/skillgraph/skillgraph/internal/skill"
)

const userOnlyWarning = "it is user-only, but Gemini CLI offers it to the model, " +
	"as does OpenCode without `skillgraph install opencode`"

// exposure warns of a skill that not everyone may read, in a folder that others may get. It is empty for any other.
func (p *pass) exposure(ctx context.Context, l skill.Location) (string, error) {
	const advice = ", and whoever gets this folder can read it; keep it out of version control"
	switch {
	case !p.site.shared:
		return "", nil
	case l.Layer() == skill.Private:
		return "this skill is private" + advice, nil
	case l.Collection == "":
		return "", nil
	}
	if p.forMembers == nil {
		response, err := client.ListVisibility(ctx, p.Client)
		if err != nil {
			return "", err
		}
		p.forMembers = map[string]bool{}
		for _, c := range response.Collections {
			p.forMembers[c.Name] = c.Visibility == string(skill.Members)
		}
	}
	if name := l.Collection.Name(); p.forMembers[name] {
		return "this skill is for the members of " + name + advice, nil
	}
	return "", nil
}

// noteStrays says which skills will not find what they require beside them, if the pass wrote either
// of the two folders.
func (p *pass) noteStrays(ctx context.Context) error {
	const format = "%s requires %s, which is not in this folder, so its paths may find another skill here, or none; " +
		"`skillgraph get` keeps them apart"
	changed := map[string]bool{}
	for _, r := range p.Results {
		if r.Outcome != skilldir.Unchanged {
			changed[filepath.Base(r.Path)] = true
		}
	}
	if len(changed) == 0 || p.Client.Scope().IsDefault() {
		return nil
	}
	strays, err := p.Client.Strays(ctx)
	for _, s := range strays {
		by, required := skill.FolderName(s.By.Name), skill.FolderName(s.Required.Name)
		if p.holders[by] != "" && (changed[by] || changed[required]) {
			p.Results = append(p.Results, skilldir.NewResult(
				p.folderOf(s.Required.Name), skilldir.Skipped, format, s.By.QualifiedName, s.Required.QualifiedName))
		}
	}
	return err
}

// noteNamesakes names the skills that a folder of all skills lacks, since another has their name.
func (p *pass) noteNamesakes() {
	if !p.selection.All {
		return
	}
	for _, s := range p.namesakes {
		p.Results = append(p.Results, skilldir.NewResult(p.folderOf(s.OwnName()), skilldir.Skipped,
			"another skill has the folder of %s; `skillgraph get %s` gives it", s.Name, s.Ref()))
	}
}
