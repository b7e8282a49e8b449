package disk

import (
	"errors"
	"io/fs"
	"os"
)

// ErrNotRegular is the refusal to read a folder, a named pipe or a device.
var ErrNotRegular = errors.New("it is not a regular file")

// ReadRegular is os.ReadFile for a path at which a user may have put anything.
// Reading a named pipe or a device might never end. It follows links.
func ReadRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrNotRegular}
	}
	return os.ReadFile(path)
}
