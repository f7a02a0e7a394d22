package safefile

import (
	"io/fs"
	"os"
)

// content is what a new file is to hold.
type content struct {
	data []byte
	mode fs.FileMode
	// exactMode says that the umask is not to narrow the mode.
	exactMode bool
	flush     bool
}

func (c content) writeTo(file *os.File) error {
	if _, err := file.Write(c.data); err != nil {
		return err
	}
	if c.exactMode {
		_ = file.Chmod(c.mode) // some file systems have no modes
	}
	if c.flush {
		return file.Sync()
	}
	return nil
}

// createNamed writes a new file under its name, and removes it if that fails.
func createNamed(path string, c content) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, c.mode)
	if err != nil {
		return err
	}
	err = c.writeTo(file)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}
