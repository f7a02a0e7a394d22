package console

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
)

// A fileNode is a bundled file, or a folder with Children.
type fileNode struct {
	Name, Link string
	Executable bool
	// Size and Count cover all the files below a folder.
	Size, Count int
	Children    []*fileNode
	// Current marks the file that the page is about.
	Open, Current bool
}

// fileTree sorts files into folders, which come first. Those start open only if all the files fit on a screen.
// link may be nil.
func fileTree(files []skill.File, link func(path string) string) []*fileNode {
	const fewFiles = 12
	root := &fileNode{}
	for _, f := range files {
		node := root
		for name := range strings.SplitSeq(f.Path, "/") {
			at := slices.IndexFunc(node.Children, func(child *fileNode) bool { return child.Name == name })
			if at < 0 {
				at = len(node.Children)
				node.Children = append(node.Children, &fileNode{Name: name, Open: len(files) <= fewFiles})
			}
			node = node.Children[at]
			node.Size += f.Size
			node.Count++
		}
		node.Executable = f.Executable
		if link != nil {
			node.Link = link(f.Path)
		}
	}
	root.sort()
	return root.Children
}

func (n *fileNode) sort() {
	slices.SortFunc(n.Children, func(a, b *fileNode) int {
		return cmp.Or(min(len(b.Children), 1)-min(len(a.Children), 1),
			strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
	})
	for _, child := range n.Children {
		child.sort()
	}
}
