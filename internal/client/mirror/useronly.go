package mirror

import (
	"maps"
	"slices"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const userOnlyRemark = "it is user-only, but Gemini CLI offers it to the model, as does OpenCode without `skillgraph install opencode`"

// hideFromCodex writes Codex's setting for a user-only skill, into the skill's own file of such settings if it has one.
func (f *folder) hideFromCodex() error {
	var own []byte
	if at := slices.IndexFunc(f.Files, func(f skill.File) bool { return f.Path == skillmd.CodexSettings }); at >= 0 {
		blobs, err := f.fetch(f.Files[at : at+1])
		if err != nil {
			return err
		}
		own = blobs[f.Files[at].Digest]
		f.Files = slices.Delete(slices.Clone(f.Files), at, at+1)
	}
	f.Attach(skillmd.CodexSettings, skillmd.ForbidImplicitUse(own), false)
	return nil
}

// UserOnlyIn names the user-only skills that sync wrote in some folders.
func UserOnlyIn(dirs []string) []string {
	names := map[string]bool{}
	for _, dir := range dirs {
		for name, r := range records(dir, bySync, anyFolder) {
			if r.UserOnly {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}
