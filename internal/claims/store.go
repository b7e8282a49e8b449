package claims

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/yamldoc"
)

const (
	fileName = "active-work.yaml"
	// header starts a new file.
	header = "# Who is working on what. Kept by activework; comments and extra keys are preserved.\n"
)

// FileNames are the paths that the claims file may have, relative to the main checkout.
var FileNames = []string{fileName, ".claude/" + fileName}

// Store is a repository's claims file. Callers hold the repository's lock
// while they change it.
type Store struct {
	repo     *git.Repo
	stateDir string
}

// NewStore returns the store of repo, which keeps its temporary files in stateDir.
func NewStore(repo *git.Repo, stateDir string) Store {
	return Store{repo: repo, stateDir: stateDir}
}

func (s Store) usualPath() string { return filepath.Join(s.repo.Root, fileName) }

func (s Store) olderPath() string { return filepath.Join(s.repo.Root, ".claude", fileName) }

// Path is the file in use: the one at the root, unless only the older one in
// .claude exists.
func (s Store) Path() string {
	if !disk.Exists(s.usualPath()) && disk.Exists(s.olderPath()) {
		return s.olderPath()
	}
	return s.usualPath()
}

// Shadowed reports whether the older file may hold claims that the usual one
// hides, and if so returns its path.
func (s Store) Shadowed() (path string, shadowed bool) {
	older := s.olderPath()
	if disk.Real(s.Path()) == disk.Real(older) {
		return "", false
	}
	f, err := load(older)
	if err != nil {
		return older, true // What cannot be read may hold claims.
	}
	return older, len(f.claims) > 0
}

// Load reads the file. A missing one has no claims.
func (s Store) Load() (*File, error) {
	path := s.Path()
	f, err := load(path)
	if err != nil {
		return nil, problem.New(problem.Failed, problem.ClaimsDamaged, "cannot read the claims file %s: %v", path, err).
			Detail(problem.FixLabel, "correct it by hand; until then nothing is changed or removed").
			Hint(problem.Run("or set it aside and rebuild it", "doctor", "--fix"))
	}
	return f, nil
}

func load(path string) (*File, error) {
	data, err := yamldoc.ReadFile(path)
	if disk.Absent(err) {
		return parse([]byte(header))
	}
	if err != nil {
		return nil, err
	}
	return parse(data)
}

// Save writes the file, and keeps it out of git status and out of commits.
func (s Store) Save(ctx context.Context, f *File) error {
	path := s.Path()
	entry, err := s.indexEntry(ctx, path)
	if err != nil {
		return err
	}
	released := f.released
	f.released = nil
	f.changed = false

	if entry != nil {
		if err := s.saveTracked(ctx, path, *entry, f); err != nil {
			return err
		}
		return s.saveHistoryApart(released)
	}
	if err := s.repo.Exclude(path); err != nil {
		return fmt.Errorf("keep %s out of git status: %w", fileName, err)
	}
	f.addToHistory(released)
	return s.writeFile(path, f)
}

// saveHistoryApart records releases in a file of their own. In a tracked
// file, they would keep it from ever equalling its committed copy again.
func (s Store) saveHistoryApart(released []*yaml.Node) error {
	if len(released) == 0 {
		return nil
	}
	path := filepath.Join(s.stateDir, "completed.yaml")
	history, err := load(path)
	if err != nil {
		history, err = parse(nil) // A damaged history starts again.
	}
	if err != nil {
		return err
	}
	history.addToHistory(released)
	return s.writeFile(path, history)
}

func (s Store) writeFile(path string, f *File) error {
	data, err := f.encode()
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return s.writeBytes(path, data)
}

func (s Store) writeBytes(path string, data []byte) error {
	return disk.Rewrite(path, data, disk.WriteOptions{TempDir: s.stateDir})
}

// SetAside keeps a copy of a damaged file, and starts a new one with no claims.
func (s Store) SetAside(ctx context.Context, now time.Time) (copyPath string, err error) {
	path := s.Path()
	stamp := now.UTC().Format("20060102-150405.000")
	copyPath = filepath.Join(s.stateDir, "damaged-"+stamp+"-"+fileName)
	if err := disk.Copy(disk.Real(path), copyPath, nil); err != nil {
		return "", fmt.Errorf("keep a copy of the damaged claims file: %w", err)
	}
	fresh, err := s.emptyFile(ctx, path)
	if err != nil {
		return copyPath, err
	}
	if err := s.Save(ctx, fresh); err != nil {
		return copyPath, err
	}
	return copyPath, nil
}

// emptyFile returns a file with no claims: the committed copy of path if that
// is one, and otherwise a new one.
func (s Store) emptyFile(ctx context.Context, path string) (*File, error) {
	entry, err := s.indexEntry(ctx, path)
	if err != nil {
		return nil, err
	}
	if entry == nil {
		return parse([]byte(header))
	}
	committed, err := s.committedCopy(ctx, *entry)
	if err != nil {
		return nil, err
	}
	original, err := parse(committed)
	if err != nil || len(original.claims) > 0 {
		return parse([]byte(header))
	}
	return original, nil
}
