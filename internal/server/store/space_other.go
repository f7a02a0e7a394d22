//go:build !linux && !darwin

package store

// freeBytes does not know the room on a disk here, so a full one is noticed when a write fails.
func freeBytes(string) (free uint64, known bool) { return 0, false }
