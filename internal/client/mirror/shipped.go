package mirror

import (
	"path/filepath"

	"github.com/skillgraph/skillgraph/internal/skill"
)

const byInstall = "install"

// Shipped is a skill that comes with the program, and a folder of skills to have it in.
type Shipped struct {
	skill.Bundle
	Name, Dir string
}

// Path is the skill's folder.
func (s Shipped) Path() string { return filepath.Join(s.Dir, s.Name) }

// Install writes the skill, unless someone's work is in its way.
func (s Shipped) Install() (Result, error) {
	if err := recoverSwap(s.Dir, s.Name); err != nil {
		return Result{}, err
	}
	f := folder{Bundle: s.Bundle, name: s.Name}
	return f.manage(s.Dir, record{By: byInstall, Name: s.Name, Digest: s.Identify().Fingerprint()})
}

// Uninstall removes what Install wrote. It has no result if that wrote nothing.
func (s Shipped) Uninstall() ([]Result, error) {
	last := readRecord(s.Path(), byInstall)
	if last == nil {
		return nil, nil
	}
	result, err := unmanage(s.Path(), last)
	return []Result{result}, err
}

// Current reports whether the skill is there, and is not that of another release.
func (s Shipped) Current() bool {
	last := readRecord(s.Path(), byInstall)
	return exists(filepath.Join(s.Path(), skill.DocumentName)) && (last == nil || last.Digest == s.Identify().Fingerprint())
}
