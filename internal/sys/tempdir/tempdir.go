// Package tempdir makes temporary folders that are deleted even if their command is killed.
// New gives each folder a lease, and Sweep in a later command deletes the folders that nobody has leased.
package tempdir

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/lease"
)

const (
	prefix    = "aw-temp-"
	leaseFile = "lock"
)

// Dir is an empty folder that only this user can enter.
type Dir struct {
	Path  string
	lease *lease.Lease
}

// New makes a temporary folder, which the caller must Remove.
func New() (*Dir, error) {
	for {
		outer, err := os.MkdirTemp("", prefix)
		if err != nil {
			return nil, fmt.Errorf("make a temporary folder: %w", err)
		}
		leased, err := lease.Try(filepath.Join(outer, leaseFile))
		if leased == nil && err == nil { // Another command's Sweep came between the two steps.
			continue
		}
		dir := &Dir{Path: filepath.Join(outer, "files"), lease: leased}
		if err == nil {
			err = os.Mkdir(dir.Path, 0o700)
		}
		if err != nil {
			dir.Remove()
			return nil, fmt.Errorf("make a temporary folder: %w", err)
		}
		return dir, nil
	}
}

// Remove deletes the folder. What it cannot delete is left for Sweep.
func (d *Dir) Remove() {
	defer d.lease.Release()
	_ = disk.RemoveTree(filepath.Dir(d.Path))
}

// Sweep deletes the folders of commands that were killed.
func Sweep() {
	entries, _ := os.ReadDir(os.TempDir()) // The next sweep tries again.
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		outer := filepath.Join(os.TempDir(), entry.Name())
		if leased, _ := lease.Try(filepath.Join(outer, leaseFile)); leased != nil {
			_ = disk.RemoveTree(outer)
			leased.Release()
		}
	}
}
