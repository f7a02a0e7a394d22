package store

import "io/fs"

// takeOwner does nothing, since a file inherits its rights from its folder.
func takeOwner(string, fs.FileInfo) error { return nil }
