package checkpoint

import (
	"context"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// diskFile is what is on disk at a path, or the zero value if there is no file.
// Its OID is "" until the file has been hashed, and stays "" if the file is left out.
type diskFile struct {
	File
	stamp disk.Stamp
	key   stampKey
	// indexOID is the blob that the index has for it, or "".
	indexOID string
	// hidden is set if git status does not look at it.
	hidden bool
	// leftOut says why the file is not saved, or is "".
	leftOut string
}

// fileReader fills in the files of a Reading.
type fileReader struct {
	*Reading
	known knownFiles
}

// findTracked looks at every path of the index, on all cores.
func (f *fileReader) findTracked() {
	const roomForUntracked = 100
	f.found = make([]diskFile, len(f.Index), len(f.Index)+roomForUntracked)
	share := len(f.Index)/runtime.GOMAXPROCS(0) + 1
	var looking sync.WaitGroup
	for start := 0; start < len(f.Index); start += share {
		looking.Go(func() {
			stamper := disk.NewStamper(f.checkout.Path)
			defer stamper.Close()
			for i := start; i < min(start+share, len(f.Index)); i++ {
				f.found[i] = f.findEntry(stamper, i)
			}
		})
	}
	looking.Wait()
}

func (f *fileReader) findEntry(stamper *disk.Stamper, i int) diskFile {
	entry := f.Index[i]
	path := Path(entry.Path)
	furtherStage := i > 0 && f.Index[i-1].Path == entry.Path
	switch {
	case furtherStage:
		return diskFile{}
	case entry.Mode == git.ModeSubmodule && disk.Exists(f.abs(path+"/.git")):
		return omitted(path, "a submodule")
	}
	return f.find(stamper, path, entry)
}

func (f *fileReader) findUntracked(paths []string) {
	stamper := disk.NewStamper(f.checkout.Path)
	defer stamper.Close()
	for _, path := range paths {
		folder, isFolder := strings.CutSuffix(path, "/")
		switch {
		case f.store.isClaimsFile(f.checkout, path):
		case isFolder && disk.Exists(f.abs(Path(folder+"/.git"))):
			f.found = append(f.found, omitted(Path(folder), "a repository"))
		case isFolder:
			f.found = append(f.found, omitted(Path(folder), "it cannot be read"))
		default:
			f.found = append(f.found, f.find(stamper, Path(path), git.IndexEntry{}))
		}
	}
}

// find looks for a file or link. Entry is what the index has for it.
func (f *fileReader) find(stamper *disk.Stamper, path Path, entry git.IndexEntry) diskFile {
	stamp, err := stamper.Stamp(string(path))
	switch {
	case err != nil && !disk.Absent(err):
		return omitted(path, "it cannot be read")
	case err != nil || !stamp.Mode.IsRegular() && stamp.Mode.Type() != fs.ModeSymlink:
		return diskFile{}
	}
	file := diskFile{stamp: stamp, indexOID: entry.OID, hidden: entry.AssumeUnchanged || entry.SkipWorktree || entry.Stage != 0}
	file.File = File{Path: path, Mode: modeOf(file.stamp)}
	file.key = keyOf(&file)
	f.known.lookUp(&file)
	return file
}

func omitted(path Path, why string) diskFile { return diskFile{File: File{Path: path}, leftOut: why} }

// identify gives each file its id, reading only those that have changed.
func (f *fileReader) identify(ctx context.Context) error {
	var unknown []*diskFile
	for i := range f.found {
		if file := &f.found[i]; file.Path != "" && file.OID == "" && file.leftOut == "" {
			unknown = append(unknown, file)
		}
	}
	if err := f.markFiltered(ctx, unknown); err != nil {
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
	f.hasNewIDs = slices.ContainsFunc(unknown, func(file *diskFile) bool { return file.OID != "" && file.stamp.IsReliableAt(f.started) })
	f.collect()
	return nil
}

// markFiltered marks as Filtered the unchanged tracked files that are not worth a copy. These are
// the huge files, and the files that LFS or git-crypt gives back exactly. Git can check them out again.
func (f *fileReader) markFiltered(ctx context.Context, files []*diskFile) error {
	files = slices.DeleteFunc(slices.Clone(files), func(file *diskFile) bool { return file.indexOID == "" || file.hidden })
	if len(files) == 0 {
		return nil
	}
	elsewhere, err := f.git.StoredElsewhere(ctx)
	if err != nil {
		return err
	}
	filtered := byPath(elsewhere)
	files = slices.DeleteFunc(files, func(file *diskFile) bool {
		return file.stamp.Size <= MaxFileSize && filtered[string(file.Path)] == nil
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
		if _, edited := slices.BinarySearch(status.Edited, string(file.Path)); !edited && file.stamp.Mode.IsRegular() {
			file.OID = file.indexOID
			file.Filtered = true
		}
	}
	return nil
}

// hash sets a file's id, or else says why the file is left out. A file that has gone gets neither.
func (f *fileReader) hash(file *diskFile) {
	if file.OID != "" {
		return
	}
	if file.stamp.Size > MaxFileSize {
		file.leftOut = "over 50 MiB"
		return
	}
	oid, err := idOf(f.abs(file.Path), file.stamp, f.idLength)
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
	for i := range f.found {
		file := &f.found[i]
		if file.leftOut != "" {
			f.LeftOut = append(f.LeftOut, Omission{Path: file.Path, Why: file.leftOut})
		}
		if file.OID != "" {
			f.Files = append(f.Files, file.File)
		}
	}
}

// stampOf returns the stamp that a file had when it was read, if the file is saved.
func (r *Reading) stampOf(path Path) (stamp disk.Stamp, saved bool) {
	if r.stamps == nil {
		r.stamps = make(map[Path]disk.Stamp, len(r.found))
		for _, file := range r.found {
			if file.OID != "" {
				r.stamps[file.Path] = file.stamp
			}
		}
	}
	stamp, saved = r.stamps[path]
	return stamp, saved
}

func modeOf(stamp disk.Stamp) fs.FileMode {
	if stamp.Mode.Type() == fs.ModeSymlink {
		return fs.ModeSymlink
	}
	return stamp.Mode.Perm()
}
