package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Checkout is the main checkout or a linked worktree.
type Checkout struct {
	// Name is what it goes by.
	Name string
	git.Worktree
	// SlugSeed is saved in each checkpoint, so that a restore can give the slug back even after git worktree remove.
	SlugSeed state.SlugSeed
}

// Reading is the state of a checkout as it is on disk now.
type Reading struct {
	State
	store    Store
	checkout Checkout
	git      git.Git
	idLength int
	started  time.Time
	// found lists the files that were on disk. Stamps has the stamp of each saved file.
	found  []diskFile
	stamps map[Path]disk.Stamp
	// withOthers is the set of the folders that contain anything which is not in Files.
	withOthers map[Path]bool
	// indexDigest is a hash of Index.
	indexDigest string
	// stateDigest is the result of digest, once that is known.
	stateDigest string
	// pausedContent has the bytes of each file of the paused operation.
	pausedContent map[Path][]byte
	// hasNewIDs is set if a file had to be hashed, so that the cache of ids is worth updating.
	hasNewIDs  bool
	indexStamp disk.Stamp
	// indexIsPlain is set if no entry has a flag.
	indexIsPlain bool
	// named lists the objects that the files of a paused operation mention.
	named []string
}

// Read looks at a checkout. It writes nothing, and takes none of git's locks.
func (s *Series) Read(ctx context.Context, checkout Checkout) (*Reading, error) {
	r := &Reading{store: s.store, checkout: checkout, git: s.store.Repo.Pinned(checkout.Admin, checkout.Path), started: time.Now()}
	r.indexStamp = r.stampIndex()
	files := &fileReader{Reading: r}
	var loading sync.WaitGroup
	loading.Go(func() { files.known = s.loadStamps() })
	err := r.readPositionAndIndex(ctx)
	loading.Wait()
	if err != nil {
		return nil, err
	}

	loading.Go(func() { r.indexDigest = digestOfIndex(r.Index) })
	others, err := files.walk(ctx)
	loading.Wait()
	if err != nil {
		return nil, fmt.Errorf("look for untracked files: %w", err)
	}
	files.findOthers(others)
	if err := r.readOperation(ctx); err != nil {
		return nil, fmt.Errorf("read the paused operation: %w", err)
	}
	return r, files.identify(ctx)
}

// ErrChanged means that HEAD or the index is no longer as it was read.
var ErrChanged = errors.New("a git command has changed the checkout meanwhile")

// CheckUnchanged returns ErrChanged if HEAD or the index has changed since it was read.
func (r *Reading) CheckUnchanged(ctx context.Context) error {
	position, err := positionOf(ctx, r.store.Repo, r.checkout)
	if err != nil {
		return err
	}
	if position != r.Position {
		return ErrChanged
	}
	if r.stampIndex() == r.indexStamp {
		return nil
	}
	// A mere git status replaces the index too.
	now := &Reading{store: r.store, checkout: r.checkout, git: r.git, idLength: r.idLength}
	if err := now.readIndex(ctx); err != nil {
		return err
	}
	if !slices.Equal(now.Index, r.Index) {
		return ErrChanged
	}
	return nil
}

func (r *Reading) stampIndex() disk.Stamp {
	info, err := os.Stat(filepath.Join(r.checkout.Admin, "index"))
	if err != nil {
		return disk.Stamp{}
	}
	return disk.StampOf(info)
}

func (r *Reading) abs(path Path) string {
	return filepath.Join(r.checkout.Path, filepath.FromSlash(string(path)))
}

func (r *Reading) readPositionAndIndex(ctx context.Context) (err error) {
	if r.Position, err = positionOf(ctx, r.store.Repo, r.checkout); err != nil {
		return err
	}
	r.idLength = len(r.Head)
	if r.idLength == 0 {
		if r.idLength, err = r.git.IDLength(ctx); err != nil {
			return err
		}
	}
	return r.readIndex(ctx)
}

func positionOf(ctx context.Context, repo *git.Repo, checkout Checkout) (Position, error) {
	now := git.Worktree{Admin: checkout.Admin, Main: checkout.Main}
	if err := repo.ReadHead(ctx, &now); err != nil {
		return Position{}, err
	}
	position := Position{Head: now.Detached, Branch: now.WorkBranch(), Detached: now.Branch == ""}
	if position.Branch == "" {
		return position, nil
	}
	tip, err := repo.BranchTip(ctx, position.Branch)
	position.Tip = tip
	if !position.Detached {
		position.Head = tip
	}
	return position, err
}

func (r *Reading) readIndex(ctx context.Context) error {
	if index, isPlain := git.PlainIndex(r.checkout.Admin, r.idLength); isPlain {
		r.Index = r.store.withoutClaims(r.checkout, index)
		r.indexIsPlain = true
		return nil
	}
	index, err := r.git.Index(ctx)
	if err != nil || len(index) == 0 {
		return err
	}
	r.Index = r.store.withoutClaims(r.checkout, index)
	intended, err := r.git.IntentsToAdd(ctx)
	for i, entry := range r.Index {
		_, r.Index[i].IntentToAdd = slices.BinarySearch(intended, entry.Path)
	}
	return err
}

func (r *Reading) readOperation(ctx context.Context) (err error) {
	admin := r.checkout.Admin
	if r.Paused.Name, err = r.store.Repo.PausedOperation(ctx, admin); err != nil || r.Paused.Name == "" {
		return err
	}
	if r.Paused.Refs, err = r.store.Repo.OperationRefs(ctx, admin); err != nil {
		return err
	}
	names, err := git.OperationFiles(admin)
	if err != nil {
		return err
	}
	r.pausedContent = map[Path][]byte{}
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(admin, name))
		if err != nil {
			return err
		}
		oid, err := git.BlobID(bytes.NewReader(content), int64(len(content)), r.idLength)
		if err != nil {
			return err
		}
		r.Paused.Files = append(r.Paused.Files, File{Path: Path(name), Mode: 0o644, OID: oid})
		r.pausedContent[Path(name)] = content
		r.named = append(r.named, git.ObjectsNamedIn(name, content)...)
	}
	return nil
}

// isClaimsFile reports whether a path is the live claims file, which belongs to no checkout's state.
func (s Store) isClaimsFile(checkout Checkout, path string) bool {
	return checkout.Main && slices.Contains(s.ClaimsFiles, path)
}

func (s Store) withoutClaims(checkout Checkout, index []git.IndexEntry) []git.IndexEntry {
	return slices.DeleteFunc(index, func(entry git.IndexEntry) bool { return s.isClaimsFile(checkout, entry.Path) })
}

// IDLength returns the length of the repository's object ids.
func (r *Reading) IDLength() int { return r.idLength }
