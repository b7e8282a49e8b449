package checkpoint

import (
	"context"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
)

// stamped is a file's id, and what must stay the same for that id to hold.
type stamped struct {
	Stamp disk.Stamp
	// IndexOID is the blob that the index had for it, or "".
	IndexOID string
	OID      string
	Filtered bool
	// Settled is set if the file was old enough for its stamp to be trusted later.
	Settled bool
}

// found is a file that is on disk.
type found struct {
	path Path
	stamped
	// hidden is set if git status does not look at it.
	hidden bool
	// leftOut says why it is not held, or is "".
	leftOut string
}

// fileReader fills in the files of a Reading.
type fileReader struct {
	*Reading
	started time.Time
	known   map[Path]stamped
	folders disk.RealFolders
	found   []found
}

func (f *fileReader) findTracked() {
	f.found = make([]found, 0, len(f.Index))
	for i, entry := range f.Index {
		path := Path(entry.Path)
		switch {
		case i > 0 && f.Index[i-1].Path == entry.Path: // A further stage of a conflict.
		case !f.folders.LeadTo(entry.Path):
		case entry.Mode == git.ModeSubmodule && disk.Exists(f.abs(path+"/.git")):
			f.leaveOut(path, "a submodule")
		default:
			f.find(path, entry)
		}
	}
}

func (f *fileReader) findUntracked(paths []string) {
	for _, path := range paths {
		folder, isFolder := strings.CutSuffix(path, "/")
		switch {
		case f.store.isClaimsFile(f.checkout, path):
		case isFolder && disk.Exists(f.abs(Path(folder+"/.git"))):
			f.leaveOut(Path(folder), "a repository")
		case isFolder:
			f.leaveOut(Path(folder), "it cannot be read")
		default:
			f.find(Path(path), git.IndexEntry{})
		}
	}
}

// find notes a file or link, if there is one. Entry is what the index has for it.
func (f *fileReader) find(path Path, entry git.IndexEntry) {
	info, err := os.Lstat(f.abs(path))
	switch {
	case disk.Absent(err):
		return
	case err != nil:
		f.leaveOut(path, "it cannot be read")
		return
	case !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink:
		return
	}
	file := found{path: path, hidden: entry.AssumeUnchanged || entry.SkipWorktree || entry.Stage != 0}
	file.Stamp = disk.StampOf(info)
	file.IndexOID = entry.OID
	if known := f.known[path]; known.Stamp == file.Stamp && known.IndexOID == file.IndexOID {
		file.stamped = known
	}
	f.found = append(f.found, file)
}

func (f *fileReader) leaveOut(path Path, why string) {
	f.LeftOut = append(f.LeftOut, Omission{Path: path, Why: why})
}

// identify gives each file its id, reading only those that have changed.
func (f *fileReader) identify(ctx context.Context) error {
	var unknown []*found
	for i := range f.found {
		if f.found[i].OID == "" {
			unknown = append(unknown, &f.found[i])
		}
	}
	if err := f.leaveToCheckout(ctx, unknown); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for chunk := range slices.Chunk(unknown, 64) {
		group.Go(func() error {
			for _, file := range chunk {
				f.hash(file)
			}
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	f.collect()
	return nil
}

// leaveToCheckout marks the unchanged tracked files that are not worth a copy:
// the huge ones, and those that LFS or git-crypt gives back exactly.
func (f *fileReader) leaveToCheckout(ctx context.Context, files []*found) error {
	files = slices.DeleteFunc(slices.Clone(files), func(file *found) bool { return file.IndexOID == "" || file.hidden })
	if len(files) == 0 {
		return nil
	}
	elsewhere, err := f.git.StoredElsewhere(ctx)
	if err != nil {
		return err
	}
	filtered := byPath(elsewhere)
	files = slices.DeleteFunc(files, func(file *found) bool {
		return file.Stamp.Size <= MaxFileSize && filtered[string(file.path)] == nil
	})
	if len(files) == 0 {
		return nil
	}
	status, err := f.git.Status(ctx, git.StatusOptions{Submodules: "all"})
	if err != nil {
		return err
	}
	slices.Sort(status.Edited)
	for _, file := range files {
		if _, edited := slices.BinarySearch(status.Edited, string(file.path)); !edited && file.Stamp.Mode.IsRegular() {
			file.OID = file.IndexOID
			file.Filtered = true
		}
	}
	return nil
}

// hash sets a file's id, or else says why it is left out. One that has gone gets neither.
func (f *fileReader) hash(file *found) {
	file.Settled = file.Stamp.SettledBy(f.started)
	if file.OID != "" {
		return
	}
	if file.Stamp.Size > MaxFileSize {
		file.leftOut = "over 50 MiB"
		return
	}
	oid, err := idOf(f.abs(file.path), file.Stamp, f.idLength)
	if err != nil && !disk.Absent(err) {
		file.leftOut = "it cannot be read"
	}
	file.OID = oid
}

// idOf returns the id that the bytes of a file, or the target of a link, have as a blob.
func idOf(path string, stamp disk.Stamp, idLength int) (string, error) {
	if stamp.Mode.Type() == fs.ModeSymlink {
		target, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		return git.BlobID(strings.NewReader(target), int64(len(target)), idLength)
	}
	content, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer content.Close()
	return git.BlobID(content, stamp.Size, idLength)
}

func (f *fileReader) collect() {
	f.Files = make([]File, 0, len(f.found))
	f.stamps = make(map[Path]stamped, len(f.found))
	for _, file := range f.found {
		if file.leftOut != "" {
			f.leaveOut(file.path, file.leftOut)
		}
		if file.OID != "" {
			f.Files = append(f.Files, File{Path: file.path, Mode: modeOf(file.Stamp), OID: file.OID, Filtered: file.Filtered})
			f.stamps[file.path] = file.stamped
		}
	}
}

func modeOf(stamp disk.Stamp) fs.FileMode {
	if stamp.Mode.Type() == fs.ModeSymlink {
		return fs.ModeSymlink
	}
	return stamp.Mode.Perm()
}
