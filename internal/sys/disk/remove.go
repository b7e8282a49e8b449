package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Remove deletes one file or empty folder, if it is there.
func Remove(path string) error {
	err := os.Remove(path)
	if Absent(err) {
		return nil
	}
	return err
}

// RemoveTree deletes path and all below it. It follows no symlink, opens
// read-only folders, and never enters another filesystem mounted there.
func RemoveTree(path string) error {
	info, err := os.Lstat(path)
	if Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return Remove(path)
	}
	mounts, err := mountPoints()
	if err != nil {
		return err
	}
	return removeDir(Real(path), device(info), mounts)
}

// removeDir deletes as much of dir as it can, and returns the first failure.
// It stops at a folder that is among mounts, or is not on rootDevice.
func removeDir(dir string, rootDevice uint64, mounts map[string]bool) error {
	info, err := os.Lstat(dir)
	if Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if device(info) != rootDevice || mounts[dir] {
		return fmt.Errorf("%s is a mount point: unmount it first", dir)
	}

	MakeWritable(dir)
	entries, err := os.ReadDir(dir)
	if err != nil && !Absent(err) {
		return err
	}
	var firstErr error
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() {
			err = removeDir(path, rootDevice, mounts)
		} else {
			err = Remove(path)
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	if firstErr != nil {
		return firstErr
	}
	return Remove(dir)
}

// RemoveEmptyFolders removes a folder that contains nothing but folders. It never deletes a file.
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

// RemoveEmptyParents removes the empty folders above a path. It stops at root, or at a folder that is listed in keep.
func RemoveEmptyParents(root, path string, keep []string) {
	for dir := filepath.Dir(path); dir != root; dir = filepath.Dir(dir) {
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() || slices.Contains(keep, dir) || os.Remove(dir) != nil {
			return
		}
	}
}
