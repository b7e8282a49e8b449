//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Stamper reads the stamps of many files below a root. It keeps the last folder
// open, which spares the system most of each lookup if the paths come in order.
// It is for one goroutine.
type Stamper struct {
	// open holds the root, and then each folder on the way to the last path.
	open []openFolder
	root string
}

type openFolder struct {
	// prefix is its path below the root, with a slash at the end.
	prefix string
	fd     int
	err    error
	// listed owns fd once the folder has been listed.
	listed *os.File
}

// NewStamper returns a Stamper, which must be closed.
func NewStamper(root string) *Stamper {
	fd, err := unix.Open(root, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	return &Stamper{root: root, open: []openFolder{{fd: fd, err: err}}}
}

// Stamp returns the stamp of the file at a slash-separated path. It follows no
// link, so a path that passes through a link counts as absent.
func (s *Stamper) Stamp(rel string) (Stamp, error) {
	folder := s.folderOf(rel)
	if folder.err != nil {
		return Stamp{}, folder.err
	}
	var stat unix.Stat_t
	if err := unix.Fstatat(folder.fd, rel[len(folder.prefix):], &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return Stamp{}, err
	}
	mode := fs.FileMode(stat.Mode) & fs.ModePerm
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	default:
		mode |= fs.ModeIrregular
	}
	return Stamp{Mode: mode, Size: stat.Size, Inode: stat.Ino, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano()}, nil
}

// List returns the permissions of a folder, and its entries in no order. The root is "". It follows no link.
// Call it only once for each folder.
func (s *Stamper) List(rel string) (fs.FileMode, []fs.DirEntry, error) {
	folder := s.folderOf(strings.TrimPrefix(rel+"/", "/"))
	if folder.err != nil {
		return 0, nil, folder.err
	}
	listed := os.NewFile(uintptr(folder.fd), s.root+"/"+rel)
	s.open[len(s.open)-1].listed = listed
	info, err := listed.Stat()
	if err != nil {
		return 0, nil, err
	}
	entries, err := listed.ReadDir(-1)
	return info.Mode().Perm(), entries, err
}

func (s *Stamper) folderOf(rel string) openFolder {
	for !strings.HasPrefix(rel, s.last().prefix) {
		s.closeLast()
	}
	for {
		parent := s.last()
		name, _, deeper := strings.Cut(rel[len(parent.prefix):], "/")
		if !deeper || parent.err != nil {
			return parent
		}
		fd, err := unix.Openat(parent.fd, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if errors.Is(err, unix.ELOOP) {
			err = unix.ENOTDIR
		}
		s.open = append(s.open, openFolder{prefix: rel[:len(parent.prefix)+len(name)+1], fd: fd, err: err})
	}
}

func (s *Stamper) last() openFolder { return s.open[len(s.open)-1] }

func (s *Stamper) closeLast() {
	switch last := s.last(); {
	case last.listed != nil:
		_ = last.listed.Close()
	case last.err == nil:
		_ = unix.Close(last.fd)
	}
	s.open = s.open[:len(s.open)-1]
}

// Close closes the folders.
func (s *Stamper) Close() {
	for len(s.open) > 0 {
		s.closeLast()
	}
}
