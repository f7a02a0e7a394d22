// Package project reads and edits the files in which a repository chooses and pins its skills.
package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// The names of a project's files.
const (
	ManifestName = "skillgraph.yaml"
	LockName     = "skillgraph.lock"
)

// Project is a folder's manifest and lock. Either may be yet to be written.
type Project struct {
	Dir      string
	Manifest *Manifest
	Lock     *Lock
	// Global says that it holds wherever a folder has no project.
	Global bool
	// Joined says how Edit resolved a conflict in the lock; nil if there was none.
	Joined []Change
}

// Find returns the project that a folder lies in, or else the one in the folder global. It is nil if there is neither.
func Find(dir, global string) (*Project, error) {
	root, err := Root(dir)
	if root == "" && err == nil {
		root, err = global, checkNames(global)
		if !hasFiles(global) {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	p, err := read(root)
	if err == nil {
		p.Global = root == global
	}
	return p, err
}

// Settings is what the manifest says beside the scope. A project that gives no name has its folder's,
// unless that is the home folder, whose name would tell who the person is.
func (p *Project) Settings() client.Project {
	settings := p.Manifest.settings
	if settings.Name == "" && !p.Global && !isHome(p.Dir) {
		settings.Name = cmp.Or(skill.Shorten(skill.OneLine(strings.ToValidUTF8(filepath.Base(p.Dir), "")),
			skill.MaxLabelLength), "-")
	}
	if settings.Name != "" && !p.Global {
		settings.Key = keyOf(p.Dir)
	}
	return settings
}

func isHome(dir string) bool {
	home, _ := os.UserHomeDir()
	homeInfo, err := os.Stat(home)
	if err != nil {
		return false
	}
	info, err := os.Stat(dir)
	return err == nil && os.SameFile(info, homeInfo)
}

// Root returns the nearest folder at or above dir that has a project's files; empty if none does.
func Root(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		if hasFiles(dir) {
			return dir, checkNames(dir)
		}
		err = checkNames(dir)
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return "", err
}

func hasFiles(dir string) bool {
	return exists(filepath.Join(dir, ManifestName)) || exists(filepath.Join(dir, LockName))
}

// checkNames fails for a manifest under a wrong name. Passing over it would widen the scope in silence.
func checkNames(dir string) error {
	for _, name := range []string{"skillgraph.yml", ".skillgraph.yaml", "skillgraph.yaml.txt"} {
		if wrong := filepath.Join(dir, name); exists(wrong) && !exists(filepath.Join(dir, ManifestName)) {
			return skill.Errorf(skill.Invalid, "%s is not read; rename it to %s", wrong, ManifestName)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Place returns where a new project for a folder belongs:
// at the root of its git repository, unless that is the home folder.
func Place(dir string) string {
	home, _ := os.UserHomeDir()
	for root := dir; root != home && root != filepath.Dir(root); root = filepath.Dir(root) {
		if exists(filepath.Join(root, ".git")) {
			return root
		}
	}
	return dir
}

// read returns the project in a folder.
func read(dir string) (*Project, error) {
	p, err := readFiles(dir)
	if err == nil {
		err = p.Lock.load()
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// readFiles leaves the lock's text unparsed.
func readFiles(dir string) (*Project, error) {
	manifest, err := readManifest(filepath.Join(dir, ManifestName))
	if err != nil {
		return nil, err
	}
	lock, err := readFile(filepath.Join(dir, LockName))
	return &Project{Dir: dir, Manifest: manifest, Lock: &Lock{file: lock}}, err
}

// Edit reads the project in a folder, changes it, and writes the files that changed. Other edits wait meanwhile.
// It first joins the sides of a conflict in the lock, and starts a manifest if there is none.
// Nothing is written if change fails.
func Edit(ctx context.Context, dir string, change func(*Project) error) (*Project, error) {
	locked, err := safefile.Lock(dir, safefile.Shared)
	if err != nil {
		return nil, err
	}
	defer locked.Unlock()
	p, err := readFiles(dir)
	if err != nil {
		return nil, err
	}
	if p.Lock.firstMarker() > 0 {
		p.Joined, err = p.Lock.join(ctx)
	} else {
		err = p.Lock.load()
	}
	if err != nil {
		return nil, err
	}
	if err := p.Manifest.begin(); err != nil {
		return nil, err
	}
	if err := change(p); err != nil {
		return nil, err
	}
	if err := p.Lock.checkSavable(); err != nil {
		return nil, err
	}
	if err := p.Manifest.save(locked); err != nil {
		return nil, err
	}
	return p, p.Lock.save(locked)
}

// Scope is what the project selects.
func (p *Project) Scope() *skill.Scope {
	m := p.Manifest
	scope := &skill.Scope{
		Collections: m.Names(skill.InCollections), Skills: m.Names(skill.InSkills), Exclude: m.Names(skill.InExclude),
		Commons: m.commons, Locked: p.Lock.Complete,
	}
	for _, pin := range p.Lock.Pins {
		scope.Pins = append(scope.Pins, pin.inScope())
	}
	return scope
}

// Explain says in which line a problem of the scope lies, and how to mend it.
func (p *Project) Explain(problem skill.ScopeProblem) string {
	if pin := p.Lock.ByID(problem.Value); problem.Field == skill.InPins && pin != nil {
		return fmt.Sprintf("%s:%d: %s: %s\n%s", p.Lock.Path, pin.line, pin.Name, problem.Message,
			pin.remedy(problem.Code))
	}
	for _, item := range p.Manifest.lists[problem.Field].items {
		if strings.TrimSpace(item.Value) == problem.Value {
			unuse := "skillgraph unuse " + skill.ParseRef(problem.Value).Canonical().String()
			if p.Global && problem.Field != skill.InExclude { // few people know that they have this file
				problem.Message += "\n`" + unuse + " --global` drops it"
			} else if problem.Code == skill.Recalled {
				problem.Message += "\n`" + unuse + "` drops it"
			}
			return fmt.Sprintf("%s:%d: %s", p.Manifest.Path, item.Line, problem.Message)
		}
	}
	return problem.Message
}
