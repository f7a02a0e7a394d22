package skilldir

import (
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/robustio"

	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// Withdraw removes a managed folder whole, so that no agent loads it. The files that someone edited or added there
// go to a new folder under asideRoot, whose path it returns; that is empty if there were none.
func Withdraw(target string, last *Record, asideRoot string) (aside string, _ error) {
	found, err := Inspect(target, last.Files)
	if err != nil {
		return "", err
	}
	if len(found.Edited) == 0 && found.Work() == "" {
		return "", os.RemoveAll(target)
	}
	if err := os.MkdirAll(asideRoot, 0o700); err != nil {
		return "", err
	}
	parent, err := os.MkdirTemp(asideRoot, time.Now().Format("20060102-"))
	if err != nil {
		return "", err
	}
	aside = filepath.Join(parent, filepath.Base(target))
	if robustio.Rename(target, aside) != nil { // it is on another disk
		if err := os.CopyFS(aside, os.DirFS(target)); err != nil {
			return "", err
		}
	}
	for _, file := range append(found.Intact, skillmd.RecordName, formerRecordName) {
		_ = os.Remove(filepath.Join(aside, file)) // one that stays does no harm there
	}
	return aside, os.RemoveAll(target)
}
