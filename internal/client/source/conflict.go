package source

import (
	"context"
	"fmt"
	"path/filepath"
)

// Unmerged is the versions of a file that git could not merge. Base is empty if both sides added the file.
type Unmerged struct{ Base, Ours, Theirs string }

// UnmergedVersions returns what git's index holds of a file with a conflict.
// It is nil if the file is in no checkout, or git takes the conflict for resolved.
func UnmergedVersions(ctx context.Context, path string) *Unmerged {
	stage := func(number int) (string, error) {
		return git(ctx, filepath.Dir(path), "cat-file", "blob", fmt.Sprintf(":%d:./%s", number, filepath.Base(path)))
	}
	ours, err := stage(2)
	if err != nil {
		return nil
	}
	theirs, err := stage(3)
	if err != nil {
		return nil
	}
	base, _ := stage(1)
	return &Unmerged{Base: base, Ours: ours, Theirs: theirs}
}
