// Package lfs knows where Git LFS keeps the content that its pointers stand for.
// "git lfs prune" deletes whatever no branch needs, and does not see our holds, so we
// keep our own link to that content.
//
// Start reading at Store.Keep and Store.PutBack.
package lfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// MaxPointer is a size that every pointer is below.
const MaxPointer = 1024

// Pointer is a blob that stands for content which is stored elsewhere.
type Pointer struct {
	// OID is the SHA-256 of the content.
	OID  string
	Size int64
}

var pointerForm = text.Regexp(`\Aversion https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize (\d{1,18})\n\z`)

// Parse reads a pointer. It reports false for any other blob.
func Parse(blob []byte) (Pointer, bool) {
	match := pointerForm().FindSubmatch(blob)
	if match == nil {
		return Pointer{}, false
	}
	size, _ := strconv.ParseInt(string(match[2]), 10, 64)
	return Pointer{OID: string(match[1]), Size: size}, true
}

func (p Pointer) blob() []byte {
	return fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", p.OID, p.Size)
}

// Matches reports whether a file holds exactly the pointer's content.
func (p Pointer) Matches(path string) bool {
	sum, err := disk.SHA256(path)
	return err == nil && sum == p.OID
}

// Store is a repository's LFS content.
type Store struct {
	repo *git.Repo
	dir  string
}

// Open returns the repository's store. Its folder need not exist: LFS creates the
// folder when it is first used.
func Open(ctx context.Context, repo *git.Repo) (Store, error) {
	settings, err := repo.Config(ctx, `^lfs\.storage$`)
	dir := disk.Expand(repo.Common, cmp.Or(settings.Get("lfs.storage"), "lfs"))
	return Store{repo, filepath.Join(dir, "objects")}, err
}

// InUse reports whether LFS has ever stored anything here.
func (s Store) InUse() bool { return disk.Exists(s.dir) }

func (s Store) path(oid string) string { return filepath.Join(s.dir, oid[:2], oid[2:4], oid) }

// Has reports whether the store has a pointer's content.
func (s Store) Has(pointer Pointer) bool {
	info, err := os.Stat(s.path(pointer.OID))
	return err == nil && info.Size() == pointer.Size
}

// Keep links or copies the content of every reachable pointer into dir, where no prune finds it.
func (s Store) Keep(ctx context.Context, reach git.ObjectRange, dir string) error {
	if !s.InUse() {
		return nil
	}
	var pointers []Pointer
	err := s.repo.SmallBlobs(ctx, reach, MaxPointer, func(blob []byte) {
		if pointer, ok := Parse(blob); ok {
			pointers = append(pointers, pointer)
		}
	})
	if err != nil {
		return err
	}
	return s.KeepPointers(pointers, dir)
}

// KeepPointers links or copies into dir the content of those pointers that the store has.
func (s Store) KeepPointers(pointers []Pointer, dir string) error {
	for _, pointer := range pointers {
		if !s.Has(pointer) {
			continue
		}
		if err := linkOrCopy(s.path(pointer.OID), filepath.Join(dir, pointer.OID)); err != nil {
			return err
		}
	}
	return nil
}

// PutBack returns to the store what Keep has put into dir.
func (s Store) PutBack(dir string) error {
	oids, err := disk.List(dir)
	if err != nil {
		return err
	}
	for _, oid := range oids {
		if !git.IsOID(oid) {
			continue
		}
		if err := linkOrCopy(filepath.Join(dir, oid), s.path(oid)); err != nil {
			return err
		}
	}
	return nil
}

// LinkAll adds what Keep has put into one folder to another.
func LinkAll(from, to string) error {
	oids, err := disk.List(from)
	for _, oid := range oids {
		err = errors.Join(err, linkOrCopy(filepath.Join(from, oid), filepath.Join(to, oid)))
	}
	return err
}

// linkOrCopy makes a hard link to a file that never changes. If that fails, it makes a copy.
func linkOrCopy(from, to string) error {
	if disk.Exists(to) {
		return nil
	}
	if err := disk.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if os.Link(from, to) == nil {
		return nil
	}
	partial := to + ".partial"
	if err := disk.Remove(partial); err != nil {
		return err
	}
	if err := disk.Copy(from, partial, nil); err != nil {
		return err
	}
	return os.Rename(partial, to)
}

// WriteContent writes a pointer's content to out. What the store lacks is fetched.
func (s Store) WriteContent(ctx context.Context, pointer Pointer, out io.Writer) error {
	if !s.Has(pointer) {
		return s.repo.SmudgeLFS(ctx, pointer.blob(), out)
	}
	content, err := os.Open(s.path(pointer.OID))
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(out, content)
	return err
}
