//go:build !linux

package safefile

func create(path string, c content) error { return createNamed(path, c) }
