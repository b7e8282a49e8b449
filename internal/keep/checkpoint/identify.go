package checkpoint

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/sys/cores"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Reading this many files of this size is quicker than asking git about them.
const fewFiles, smallFile = 200, 1 << 20

// identify gives each file its id. It reads only the files that neither the cache nor git's index vouches for.
func (f *fileReader) identify(ctx context.Context) error {
	var unknown, tracked []*diskFile
	for i := range f.found {
		file := &f.found[i]
		if file.Path == "" || file.OID != "" || file.leftOut != "" {
			continue
		}
		unknown = append(unknown, file)
		if file.indexOID != "" && !file.hidden && file.stamp.Mode.IsRegular() {
			tracked = append(tracked, file)
		}
	}
	if err := f.identifyByIndex(ctx, tracked); err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(cores.Count)
	for batch := range slices.Chunk(unknown, 64) {
		group.Go(func() error {
			for _, file := range batch {
				f.hash(file)
			}
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	f.hasNewIDs = slices.ContainsFunc(unknown, func(file *diskFile) bool { return file.OID != "" && file.stamp.IsReliableAt(f.started) })
	f.sortFound()
	return nil
}

// identifyByIndex gives tracked files the id that the index has, where git can give back their exact bytes.
func (f *fileReader) identifyByIndex(ctx context.Context, files []*diskFile) error {
	areFew := len(files) <= fewFiles
	var paths []string
	for _, file := range files {
		if areFew && file.stamp.Size <= smallFile {
			f.hash(file)
		}
		if file.OID != file.indexOID {
			paths = append(paths, string(file.Path))
		}
	}
	anyHuge := slices.ContainsFunc(files, func(file *diskFile) bool { return file.stamp.Size > MaxFileSize })
	if len(paths) == 0 || areFew && !anyHuge && !f.mayHaveAttributes(paths) { // Without the answers, the files are simply copied.
		return nil
	}

	var stamps git.IndexStamps
	var reading errgroup.Group
	if !areFew {
		reading.Go(func() error {
			converts, err := f.git.ConvertsLineEndings(ctx)
			if err == nil && !converts {
				stamps = git.ReadIndexStamps(f.checkout.Admin, f.idLength)
			}
			return err
		})
	}
	conversions, err := f.git.Conversions(ctx, paths)
	if err := errors.Join(err, reading.Wait()); err != nil {
		return err
	}
	var notWorthACopy []*diskFile
	for _, file := range files {
		switch conversion := conversions[string(file.Path)]; {
		case file.OID == file.indexOID:
		case conversion == git.StoredElsewhere || file.stamp.Size > MaxFileSize:
			notWorthACopy = append(notWorthACopy, file)
		case conversion == git.Verbatim && stamps.Vouches(string(file.Path), file.indexOID, file.stamp):
			file.OID = file.indexOID
		}
	}
	return f.markFiltered(ctx, notWorthACopy)
}

// mayHaveAttributes reports whether the repository has a file of attributes that could apply to any of the paths.
func (r *Reading) mayHaveAttributes(paths []string) bool {
	folders := map[Path]bool{"": true}
	for _, path := range paths {
		addFoldersAbove(folders, Path(path))
	}
	for folder := range folders {
		if disk.Exists(filepath.Join(r.abs(folder), ".gitattributes")) {
			return true
		}
	}
	return disk.Exists(filepath.Join(r.store.Repo.Common, "info", "attributes"))
}

// markFiltered marks those of the files as Filtered that git calls unchanged. Git can check them out again.
func (f *fileReader) markFiltered(ctx context.Context, files []*diskFile) error {
	if len(files) == 0 {
		return nil
	}
	status, err := f.git.Status(ctx, git.StatusOptions{Submodules: "all", SkipUnreadable: true})
	if err != nil {
		return err
	}
	slices.Sort(status.Edited)
	for _, file := range files {
		if _, edited := slices.BinarySearch(status.Edited, string(file.Path)); !edited {
			file.OID = file.indexOID
			file.Filtered = true
		}
	}
	return nil
}

// hash sets a file's id, or else says why the file is left out. A file that has gone gets neither.
func (r *Reading) hash(file *diskFile) {
	if file.OID != "" {
		return
	}
	if file.stamp.Size > MaxFileSize {
		file.leftOut = "over 50 MiB"
		return
	}
	oid, err := r.idOf(file.Path, file.stamp)
	if err != nil {
		file.noteUnreadable(err)
		return
	}
	file.OID = oid
	file.changing = !r.stillHas(file.Path, file.stamp)
}

func (f *diskFile) noteUnreadable(err error) {
	f.OID = ""
	if !disk.Absent(err) {
		f.leftOut = "it cannot be read"
	}
}

// stillHas reports whether a file has not changed since it had this stamp.
func (r *Reading) stillHas(path Path, stamp disk.Stamp) bool {
	info, err := os.Lstat(r.abs(path))
	return err == nil && disk.StampOf(info) == stamp
}

// idOf returns the id that the bytes of a file, or the target of a link, have as a blob.
func (r *Reading) idOf(path Path, stamp disk.Stamp) (string, error) {
	content, size, err := r.open(path, stamp)
	if err != nil {
		return "", err
	}
	defer content.Close()
	return git.BlobID(io.LimitReader(content, size), size, r.idLength)
}

// open returns the bytes of a file, or the target of a link. Read no more than size, since a file may grow without end.
func (r *Reading) open(path Path, stamp disk.Stamp) (content io.ReadCloser, size int64, err error) {
	if stamp.Mode.Type() == fs.ModeSymlink {
		target, err := os.Readlink(r.abs(path))
		return io.NopCloser(strings.NewReader(target)), int64(len(target)), err
	}
	file, err := os.Open(r.abs(path))
	if err != nil {
		return nil, 0, err
	}
	return file, stamp.Size, nil
}
