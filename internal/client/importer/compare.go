package importer

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Left is a skill that is no longer in its source.
type Left struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Path string `json:"path"`
	// Archived says that it was pruned; in a dry run, that it would be.
	Archived bool `json:"archived"`
	// Proposed says that pruning it takes review. Proposal is then set, unless in a dry run.
	Proposed bool             `json:"proposed,omitempty"`
	Proposal *client.Proposal `json:"proposal,omitempty"`
	// Dependents still refer to it, now that it is archived.
	Dependents []client.Named `json:"dependents,omitempty"`
}

// sources returns those that were read, each once.
func (f *Finder) sources() []skill.Source {
	if f.sourcesRead == nil {
		seen := map[skill.Source]bool{}
		for _, s := range f.skills {
			if s.from != nil && !seen[s.from.Source] {
				seen[s.from.Source], f.sourcesRead = true, append(f.sourcesRead, s.from.Source)
			}
		}
	}
	return f.sourcesRead
}

// covers reports whether a place lies in what was read, so that a skill from there would have been found.
func (f *Finder) covers(place *skill.Sourced) bool {
	return place != nil && slices.ContainsFunc(f.sources(), func(read skill.Source) bool {
		_, inside := skill.Within(cmp.Or(read.Dir, "."), place.Path)
		return inside && (f.Plugin == "" || f.Plugin == place.Plugin) && skill.SameRepository(read.URL, place.URL)
	})
}

// compare holds a group's candidates against what the same sources brought before. It links those that were renamed,
// and returns the candidates to send, and the skills that have left.
func (b *batch) compare(ctx context.Context, group string, candidates []*candidate) (send []*candidate, left []client.Summary, _ error) {
	if len(b.sources()) == 0 {
		return candidates, nil, nil
	}
	scope := skill.Alone(cmp.Or(b.collection, skill.CommonsName))
	if b.Private {
		scope = &skill.Scope{Commons: new(false)}
	}
	list, err := b.Client.In(scope).ListAll(ctx, 0, false, true)
	if err != nil {
		return nil, nil, err
	}
	b.settleRefs(candidates, list.Nodes)
	stored := map[string]client.Summary{}
	for _, s := range list.Nodes {
		stored[s.Slug] = s
	}
	var fresh []*candidate
	named := map[string]bool{}
	for _, c := range candidates {
		named[c.folder.Path()] = true
		s, known := stored[c.Slug()]
		if delete(stored, c.Slug()); !known {
			fresh = append(fresh, c)
		}
		if b.keepCommands && c.LacksCommand && s.UserFacing {
			c.UserFacing = true
		}
		if !known || b.Force || !b.refuseRival(c, s.Provenance.Source.Sourced()) {
			send = append(send, c)
		}
	}
	unread := map[string]bool{} // a skill whose file was refused, or is not checked out, has not left
	for _, folder := range b.withheld {
		unread[folder] = true
	}
	for _, s := range b.skills {
		if s.from != nil && s.collection == group && !named[s.folder.Path()] {
			unread[s.from.Path] = true
		}
	}
	for _, s := range list.Nodes {
		if _, unmatched := stored[s.Slug]; unmatched && b.covers(s.Provenance.Source.Sourced()) && !unread[s.Provenance.Source.Path] {
			left = append(left, s)
		}
	}
	left, err = b.linkRenames(ctx, fresh, left)
	return send, left, err
}

// settleRefs keeps the ref that a pull follows when a checkout is imported, and says so when a URL changes it.
func (im *Importer) settleRefs(candidates []*candidate, stored []client.Summary) {
	recorded := map[string]string{} // by the URL that was read
	for _, s := range stored {
		if was := s.Provenance.Source.Sourced(); im.covers(was) {
			at := slices.IndexFunc(im.sources(), func(read skill.Source) bool { return skill.SameRepository(read.URL, was.URL) })
			recorded[im.sources()[at].URL] = was.Ref
		}
	}
	for _, c := range candidates {
		if c.from == nil {
			continue
		}
		switch ref, known := recorded[c.from.URL]; {
		case !known || ref == c.from.Ref:
		case c.fetched:
			message := fmt.Sprintf("a pull followed %s, and will now follow %s", cmp.Or(ref, "the default branch"), cmp.Or(c.from.Ref, "the default branch"))
			im.Warnings = append(im.Warnings, skillmd.Finding{File: c.from.URL, Message: message})
			delete(recorded, c.from.URL)
		default:
			c.from.Ref = ref
		}
	}
}

// refuseRival refuses a candidate whose namesake came from another folder of the same repository, and is still there.
func (im *Importer) refuseRival(c *candidate, was *skill.Sourced) bool {
	if c.from == nil || was == nil || was.Path == c.from.Path || !fs.ValidPath(was.Path) || im.covers(was) || !skill.SameRepository(was.URL, c.from.URL) {
		return false
	}
	if _, err := os.Stat(filepath.Join(c.root, was.Path, skill.DocumentName)); err != nil {
		return false
	}
	message := fmt.Sprintf("%q came from %s in %s, and this one is from %s; import it into a collection of its own with --collection, or --force replaces it",
		c.Name, was.Path, was.URL, c.from.Path)
	im.reject(c.Name, skillmd.Finding{File: c.folder.Path(), Message: message, Code: skill.Conflict})
	return true
}

// leave names the skills that have left their source, and with Prune archives them.
// It prunes nothing if a location could not be read, since its skills would seem to have left.
func (b *batch) leave(ctx context.Context, left []client.Summary) (err error) {
	prune, reviewed := b.Prune && len(b.Refused) == 0, false
	if prune && len(left) > 0 {
		if reviewed, err = b.Client.Reviewed(ctx, left[0].Collection()); err != nil {
			return err
		}
	}
	for _, s := range left {
		gone := Left{ID: s.Id, Name: s.QualifiedName, Path: s.Provenance.Source.Path, Archived: prune && !reviewed, Proposed: reviewed}
		if prune && !b.DryRun {
			if err := b.prune(ctx, &gone); err != nil {
				return fmt.Errorf("prune %q: %w", s.QualifiedName, err)
			}
		}
		gone.Dependents = slices.DeleteFunc(gone.Dependents, func(user client.Named) bool {
			return slices.ContainsFunc(left, func(s client.Summary) bool { return s.QualifiedName == user.QualifiedName })
		})
		b.Left = append(b.Left, gone)
	}
	return nil
}

func (b *batch) prune(ctx context.Context, gone *Left) error {
	if gone.Proposed {
		response, err := client.ProposeRetirement(ctx, b.Client, gone.ID, cmp.Or(b.Note, "It is no longer in its source, at "+gone.Path+"."), b.key())
		gone.Proposal = &response.ProposeRetirement
		return err
	}
	response, err := client.PruneSkill(ctx, b.Client, gone.ID)
	b.Version, gone.Dependents = response.PruneSkill.Version, response.PruneSkill.Dependents
	return err
}
