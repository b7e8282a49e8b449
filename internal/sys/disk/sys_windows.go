package disk

import (
	"errors"
	"io/fs"
	"os"
)

func device(fs.FileInfo) uint64 { return 0 }

func writable(string) bool { return true }

func makePipe(string) error { return errors.ErrUnsupported }

// Flush makes a copy durable before its original is deleted.
func Flush() {}

// Read is os.ReadFile.
func Read(path string) ([]byte, error) { return os.ReadFile(path) }
