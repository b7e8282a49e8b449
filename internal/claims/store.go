package claims

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/yamldoc"
)

const (
	fileName = "active-work.yaml"
	header   = "# Who is working on what. Kept by activework; comments and extra keys are preserved.\n"
)

// Store is a repository's claims file. Callers hold the repository's lock
// while they change it.
type Store struct {
	repo     *git.Repo
	stateDir string
}

// NewStore returns the store of repo, which keeps its temporary files in stateDir.
func NewStore(repo *git.Repo, stateDir string) Store { return Store{repo, stateDir} }

func (s Store) locations() (usual, older string) {
	return filepath.Join(s.repo.Root, fileName), filepath.Join(s.repo.Root, ".claude", fileName)
}

// Path is the file in use: the usual one, unless only the older one exists.
func (s Store) Path() string {
	usual, older := s.locations()
	if !disk.Exists(usual) && disk.Exists(older) {
		return older
	}
	return usual
}

// Shadowed returns the older file if it holds claims that the usual one hides.
func (s Store) Shadowed() (path string, shadowed bool) {
	_, older := s.locations()
	if disk.Real(s.Path()) == disk.Real(older) {
		return "", false
	}
	f, err := load(older)
	return older, err != nil || len(f.claims) > 0
}

// Load reads the file. A missing one has no claims.
func (s Store) Load() (*File, error) {
	path := s.Path()
	f, err := load(path)
	if err != nil {
		return nil, problem.New(problem.Failed, problem.ClaimsDamaged, "cannot read the claims file %s: %v", path, err).
			Detail("fix", "correct it by hand; until then nothing is changed or removed").
			Hint(problem.Run("or set it aside and rebuild it", "doctor", "--fix"))
	}
	return f, nil
}

func load(path string) (*File, error) {
	data, err := yamldoc.ReadFile(path)
	if disk.Absent(err) {
		data, err = []byte(header), nil
	}
	if err != nil {
		return nil, err
	}
	return parse(data)
}

// Save writes the file, and keeps it out of git status and out of commits.
func (s Store) Save(ctx context.Context, f *File) error {
	path := s.Path()
	entry, err := s.tracked(ctx, path)
	if err != nil {
		return err
	}
	released := f.released
	f.released, f.changed = nil, false
	if entry == nil {
		if err := s.repo.Exclude(path); err != nil {
			return err
		}
		f.remember(released)
		return s.writeFile(path, f)
	}
	if err := s.saveTracked(ctx, path, *entry, f); err != nil || len(released) == 0 {
		return err
	}
	// History would keep a tracked file from ever equalling its committed copy again.
	historyPath := filepath.Join(s.stateDir, "completed.yaml")
	history, err := load(historyPath)
	if err != nil {
		history, _ = parse(nil)
	}
	history.remember(released)
	return s.writeFile(historyPath, history)
}

// saveTracked hides the file from git for as long as it differs from the
// committed copy, and no longer: the bit also stops pulls that change the file.
func (s Store) saveTracked(ctx context.Context, path string, entry git.IndexEntry, f *File) error {
	committed, err := s.repo.CheckedOut(ctx, entry.OID, entry.Path)
	if err != nil {
		return err
	}
	if original, err := parse(committed); err == nil && f.saysTheSame(original) {
		if err := s.write(path, committed); err != nil {
			return err
		}
		// The claims are saved by now. If git's index stays busy, doctor clears the bit.
		_ = s.hide(ctx, entry, false)
		return nil
	}
	if err := s.hide(ctx, entry, true); err != nil {
		return err
	}
	return s.writeFile(path, f)
}

func (s Store) tracked(ctx context.Context, path string) (*git.IndexEntry, error) {
	rel, inside := disk.Below(s.repo.Root, disk.Real(path))
	if s.repo.Bare || !inside {
		return nil, nil
	}
	rel = filepath.ToSlash(rel)
	const sha1Length = 40 // With another hash, the outline declines.
	if outline, read := git.IndexOutline(s.repo.Common, sha1Length); read && !slices.ContainsFunc(outline, func(e git.IndexEntry) bool { return e.Path == rel }) {
		return nil, nil
	}
	entries, err := s.repo.Index(ctx, rel)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	return &entries[0], nil
}

// hide sets skip-worktree, waiting a little for another git command to finish.
func (s Store) hide(ctx context.Context, entry git.IndexEntry, hidden bool) error {
	if entry.SkipWorktree == hidden {
		return nil
	}
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(25 * time.Millisecond) {
		err := s.repo.SetSkipWorktree(ctx, entry.Path, hidden)
		if err == nil {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("keep live claims out of commits: %w", err)
		}
	}
}

func (s Store) writeFile(path string, f *File) error {
	data, err := f.encode()
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return s.write(path, data)
}

func (s Store) write(path string, data []byte) error {
	return disk.Rewrite(path, data, disk.WriteOptions{TempDir: s.stateDir})
}

// Visibility is how git sees a tracked claims file.
type Visibility struct {
	Tracked bool
	// Differs is set when the file is not the committed copy.
	Differs bool
	// Hidden is set when the file has the skip-worktree bit.
	Hidden bool
	// Rel is the file's path in the checkout.
	Rel   string
	entry git.IndexEntry
}

// Visibility checks the file against the main checkout's index.
func (s Store) Visibility(ctx context.Context) (Visibility, error) {
	entry, err := s.tracked(ctx, s.Path())
	if entry == nil {
		return Visibility{}, err
	}
	committed, err := s.repo.CheckedOut(ctx, entry.OID, entry.Path)
	current, _ := yamldoc.ReadFile(s.Path())
	return Visibility{Tracked: true, Differs: !bytes.Equal(committed, current), Hidden: entry.SkipWorktree, Rel: entry.Path, entry: *entry}, err
}

// Reconcile hides a tracked file exactly if it differs from the committed copy.
func (s Store) Reconcile(ctx context.Context) error {
	seen, err := s.Visibility(ctx)
	if err != nil || !seen.Tracked {
		return err
	}
	return s.hide(ctx, seen.entry, seen.Differs)
}

// SetAside keeps a copy of a damaged file, and starts a new one with no claims.
func (s Store) SetAside(ctx context.Context, now time.Time) (copyPath string, err error) {
	path := s.Path()
	copyPath = filepath.Join(s.stateDir, "damaged-"+now.UTC().Format("20060102-150405.000")+"-"+fileName)
	if err := disk.Copy(disk.Real(path), copyPath, nil); err != nil {
		return "", err
	}
	fresh, _ := parse([]byte(header))
	if entry, _ := s.tracked(ctx, path); entry != nil {
		if committed, err := s.repo.CheckedOut(ctx, entry.OID, entry.Path); err == nil {
			if original, err := parse(committed); err == nil && len(original.claims) == 0 {
				fresh = original
			}
		}
	}
	return copyPath, s.Save(ctx, fresh)
}
