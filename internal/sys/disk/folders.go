package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RealFolders tells which paths below a root are reached through real folders, and no link.
type RealFolders struct {
	root  string
	known map[string]bool
}

// NewRealFolders returns a checker that remembers its answers. It is for one goroutine.
func NewRealFolders(root string) *RealFolders { return &RealFolders{root, map[string]bool{"": true}} }

// LeadTo reports whether every folder above a slash-separated path is a real one.
func (f *RealFolders) LeadTo(rel string) bool {
	dir := rel[:max(strings.LastIndexByte(rel, '/'), 0)]
	isReal, asked := f.known[dir]
	if !asked {
		info, err := os.Lstat(filepath.Join(f.root, dir))
		isReal = err == nil && info.IsDir() && f.LeadTo(dir)
		f.known[dir] = isReal
	}
	return isReal
}

// Move is Rename, also to another filesystem. There the original goes only once the copy is on disk.
func Move(from, to string) error {
	err := Rename(from, to)
	if !CrossDevice(err) {
		return err
	}
	if err := Copy(from, to, nil); err != nil {
		return errors.Join(err, RemoveTree(to))
	}
	Flush()
	return RemoveTree(from)
}

// Replace moves a file or link over another in one step, also from another filesystem.
func Replace(from, to string) error {
	defer Unseal(filepath.Dir(to))()
	err := os.Rename(from, to)
	if !CrossDevice(err) {
		return err
	}
	beside := filepath.Join(filepath.Dir(to), TempPrefix+rand.Text())
	if err := Copy(from, beside, nil); err != nil {
		return errors.Join(err, Remove(beside))
	}
	return os.Rename(beside, to)
}

// RemoveEmptyFolders removes a folder that holds only folders. It cannot delete a file.
func RemoveEmptyFolders(folder string) error {
	info, err := os.Lstat(folder)
	if Absent(err) {
		return nil
	}
	if err != nil || !info.IsDir() {
		return errors.Join(fmt.Errorf("%s is no empty folder", folder), err)
	}
	names, err := List(folder)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := RemoveEmptyFolders(filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return os.Remove(folder)
}

// RemoveEmptyParents removes the empty folders above a path and below root, up to the first that is to be spared.
func RemoveEmptyParents(root, path string, spare []string) {
	for dir := filepath.Dir(path); dir != root; dir = filepath.Dir(dir) {
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() || slices.Contains(spare, dir) || os.Remove(dir) != nil {
			return
		}
	}
}
