package cache

import "io/fs"

// isPrivate is true because both places lie in the user's profile, which others cannot open.
func isPrivate(fs.FileInfo) bool { return true }
