package rescue

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/record"
)

// thinFile is a file that was dropped from a rescue because a blob has its
// exact bytes. No filter or line-ending setting is involved either way.
type thinFile struct {
	// Path is bytes, since a name need not be valid UTF-8.
	Path     []byte      `json:"path"`
	OID      string      `json:"oid"`
	Mode     fs.FileMode `json:"mode"`
	Modified time.Time   `json:"modified"`
}

const thinList = "thinned.json"

var thinFormat = record.Format[[]thinFile]{Version: 1, Mode: 0o600}

func (e *Entry) thinMarker() string { return filepath.Join(e.store.Dir, trash, e.ID+unthinned) }

// thinOnce thins the rescue if that is still due. A failure only costs space,
// so it is not tried again.
func (e *Entry) thinOnce(ctx context.Context) error {
	if !disk.Exists(e.thinMarker()) {
		return nil
	}
	var err error
	if e.Kind == Worktree && disk.Exists(e.tree()) {
		err = e.thin(ctx)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.Join(err, disk.Remove(e.thinMarker()))
}

func (e *Entry) thin(ctx context.Context) error {
	if err := e.store.Repo.Rehome(e.admin(), e.admin()); err != nil {
		return err
	}
	if disk.Exists(e.file(thinList)) {
		return e.dropListed()
	}
	// Nothing is written to git's objects from here, where a "git gc" could race with it.
	if anchor, err := e.store.Repo.Commit(ctx, RefPrefix+e.ID); anchor == "" || e.Head == "" {
		return err
	}
	report, err := e.inspect(ctx, e.admin())
	if err != nil {
		return err
	}
	for _, rel := range report.Disposable {
		if err := disk.RemoveTree(filepath.Join(e.tree(), rel)); err != nil {
			return err
		}
	}
	files, err := e.replaceable(ctx)
	if err != nil {
		return err
	}
	if err := thinFormat.Save(e.file(thinList), files); err != nil {
		return err
	}
	e.store.step("thinning")
	return e.dropListed()
}

// replaceable lists the tracked files whose bytes are a blob of the anchored HEAD.
func (e *Entry) replaceable(ctx context.Context) ([]thinFile, error) {
	g := e.store.Repo.Admin(e.admin())
	index, err := g.Index(ctx)
	if err != nil {
		return nil, err
	}
	staged, err := g.StagedSince(ctx, e.Head)
	if err != nil {
		return nil, err
	}
	slices.Sort(staged)
	index = slices.DeleteFunc(index, func(entry git.IndexEntry) bool {
		_, found := slices.BinarySearch(staged, entry.Path)
		return found
	})
	oids := make([]string, len(index))
	for i, entry := range index {
		oids[i] = entry.OID
	}
	present, err := e.store.Repo.Objects(ctx, oids)
	if err != nil {
		return nil, err
	}
	stored, plainDirs := map[string]bool{}, map[string]bool{}
	for _, object := range present {
		stored[object.OID] = true
	}
	var files []thinFile
	for _, entry := range index {
		path := filepath.Join(e.tree(), entry.Path)
		dir := filepath.Dir(path)
		if _, known := plainDirs[dir]; !known {
			// A folder replaced by a link leads to files that are not ours to delete.
			plainDirs[dir] = disk.Real(dir) == filepath.Join(disk.Real(e.tree()), filepath.Dir(entry.Path))
		}
		info, err := os.Lstat(path)
		if err == nil && plainDirs[dir] && stored[entry.OID] && info.Mode()&^fs.ModePerm == 0 && hasID(path, info.Size(), entry.OID) {
			files = append(files, thinFile{[]byte(entry.Path), entry.OID, info.Mode(), info.ModTime()})
		}
	}
	return files, nil
}

// hasID reports whether a file's raw bytes are the blob with this id.
func hasID(path string, size int64, oid string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha1.New()
	if len(oid) == 2*sha256.Size {
		hash = sha256.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00", size)
	_, err = io.Copy(hash, file)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == oid
}

func (e *Entry) dropListed() error {
	files, _, err := thinFormat.Load(e.file(thinList))
	for _, file := range files {
		// One in a read-only folder stays.
		_ = os.Remove(filepath.Join(e.tree(), string(file.Path)))
	}
	return err
}

// Refill writes back the files that thinning dropped. The caller holds the entry.
func (e *Entry) Refill(ctx context.Context) error {
	if err := errors.Join(e.catchUp(), disk.Remove(e.thinMarker())); err != nil {
		return err
	}
	listed, found, err := thinFormat.Load(e.file(thinList))
	if !found {
		return err
	}
	var files []thinFile
	var oids []string
	for _, file := range listed {
		if !disk.Exists(filepath.Join(e.tree(), string(file.Path))) {
			files, oids = append(files, file), append(oids, file.OID)
		}
	}
	written := 0
	err = e.store.Repo.Blobs(ctx, oids, func(i int, content io.Reader) error {
		written++
		return e.refillOne(files[i], content)
	})
	if err == nil && written < len(files) {
		err = fmt.Errorf("git no longer has %d of its files; the rest is in %s", len(files)-written, e.tree())
	}
	if err != nil {
		return err
	}
	e.store.step("refilled")
	return disk.Remove(e.file(thinList))
}

func (e *Entry) refillOne(file thinFile, content io.Reader) error {
	temp := e.file("refill")
	if err := disk.Remove(temp); err != nil {
		return err
	}
	out, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	if err := errors.Join(err, out.Chmod(file.Mode), out.Close(), os.Chtimes(temp, time.Time{}, file.Modified)); err != nil {
		return err
	}
	return disk.Rename(temp, filepath.Join(e.tree(), string(file.Path)))
}
