package rescue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/keep/lfs"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/record"
)

// thinFile is a file that was dropped from a rescue because git can give its
// exact bytes back. No filter or line-ending setting is involved either way.
type thinFile struct {
	// Path is bytes, since a name need not be valid UTF-8.
	Path []byte `json:"path"`
	// OID is the blob with its bytes, or with the LFS pointer to them.
	OID      string      `json:"oid"`
	Mode     fs.FileMode `json:"mode"`
	Modified time.Time   `json:"modified"`
	// InLFS is set if the blob is a pointer.
	InLFS bool `json:"lfs,omitempty"`
}

// thinList lists the dropped files.
const thinList = "thinned.json"

var thinFormat = record.Format[[]thinFile]{Version: 1, Mode: 0o600}

func (e *Entry) thinMarker() string { return filepath.Join(e.store.Dir, trash, e.ID+thinningDue) }

func (e *Entry) pathOf(file thinFile) string { return filepath.Join(e.tree(), string(file.Path)) }

// thinOnce thins the rescue if its marker is still there. A failure only costs space, so the marker
// goes either way. A rescue without a pack keeps its marker, so that upkeep runs again and packs it.
func (e *Entry) thinOnce(ctx context.Context) error {
	if !disk.Exists(e.thinMarker()) || !e.IsPacked() {
		return nil
	}
	var err error
	if e.Kind == Worktree && disk.Exists(e.tree()) && e.Head != "" {
		err = e.thin(ctx)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return errors.Join(err, disk.Remove(e.thinMarker()))
}

func (e *Entry) thin(ctx context.Context) error {
	if err := e.store.Repo.WriteCommonDir(e.admin(), e.admin()); err != nil {
		return err
	}
	if !disk.Exists(e.file(thinList)) {
		if err := e.dropDisposable(ctx); err != nil {
			return err
		}
		if err := e.listReplaceable(ctx); err != nil {
			return err
		}
		e.store.step("thinning")
	}
	files, _, err := thinFormat.Load(e.file(thinList))
	for _, file := range files {
		_ = os.Remove(e.pathOf(file)) // One in a read-only folder stays.
	}
	return err
}

func (e *Entry) dropDisposable(ctx context.Context) error {
	report, err := e.inspect(ctx, e.admin())
	if err != nil {
		return err
	}
	for _, rel := range report.Disposable {
		if err := disk.RemoveTree(filepath.Join(e.tree(), rel)); err != nil {
			return err
		}
	}
	return nil
}

// listReplaceable writes the list of the files that HEAD's commit can give back.
func (e *Entry) listReplaceable(ctx context.Context) error {
	candidates, err := e.committedFiles(ctx)
	if err != nil {
		return err
	}
	var same, others []thinFile
	for _, file := range candidates {
		if hasID(e.pathOf(file), file.OID) {
			same = append(same, file)
		} else {
			others = append(others, file)
		}
	}
	inLFS, err := e.storedInLFS(ctx, others)
	if err != nil {
		return err
	}
	return thinFormat.Save(e.file(thinList), append(same, inLFS...))
}

// committedFiles lists the plain files at paths for which git has a blob in HEAD's commit.
func (e *Entry) committedFiles(ctx context.Context) ([]thinFile, error) {
	committed, err := e.store.Repo.Tree(ctx, e.Head)
	if err != nil {
		return nil, err
	}
	stored, err := e.store.Repo.StoredBlobs(ctx, e.Head)
	if err != nil {
		return nil, err
	}
	var files []thinFile
	folders := disk.NewRealFolders(e.tree())
	for _, entry := range committed {
		// A folder that was replaced by a link leads to files that are not ours to delete.
		if !stored[entry.OID] || !folders.LeadTo(entry.Path) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(e.tree(), entry.Path)); err == nil && info.Mode()&^fs.ModePerm == 0 {
			files = append(files, thinFile{Path: []byte(entry.Path), OID: entry.OID, Mode: info.Mode(), Modified: info.ModTime()})
		}
	}
	return files, nil
}

// hasID reports whether a file's raw bytes are those of the blob with this id.
func hasID(path, oid string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	id, err := git.BlobID(file, info.Size(), len(oid))
	return err == nil && id == oid
}

// storedInLFS returns the files whose blob is a pointer to their bytes, which LFS has.
func (e *Entry) storedInLFS(ctx context.Context, files []thinFile) ([]thinFile, error) {
	content, err := lfs.Open(ctx, e.store.Repo)
	if err != nil || !content.InUse() {
		return nil, err
	}
	var stored []thinFile
	err = e.eachBlob(ctx, files, func(file thinFile, blob io.Reader) error {
		pointer, isPointer, err := readPointer(blob)
		if isPointer && content.Has(pointer) && pointer.Matches(e.pathOf(file)) {
			file.InLFS = true
			stored = append(stored, file)
		}
		return err
	})
	return stored, err
}

func readPointer(blob io.Reader) (pointer lfs.Pointer, isPointer bool, err error) {
	start, err := io.ReadAll(io.LimitReader(blob, lfs.MaxPointer))
	pointer, isPointer = lfs.Parse(start)
	return pointer, isPointer, err
}

// eachBlob passes each file's blob to visit. It fails if git lacks any.
func (e *Entry) eachBlob(ctx context.Context, files []thinFile, visit func(thinFile, io.Reader) error) error {
	oids := make([]string, len(files))
	for i, file := range files {
		oids[i] = file.OID
	}
	found := 0
	err := e.store.Repo.Blobs(ctx, oids, func(i int, blob io.Reader) error {
		found++
		return visit(files[i], blob)
	})
	if err == nil && found < len(files) {
		return fmt.Errorf("git no longer has %d of its files; the rest is in %s", len(files)-found, e.tree())
	}
	return err
}
