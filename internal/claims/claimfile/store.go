package claimfile

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/yamldoc"
)

const (
	fileName = "active-work.yaml"
	// header starts a new file.
	header = "# Who is working on what. Kept by activework; comments and extra keys are preserved.\n"
)

// FileNames are the paths that a claims file may have, relative to the main checkout.
var FileNames = []string{fileName, ".claude/" + fileName, "active-work.yml", ".claude/active-work.yml"}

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

// Path is the file that new claims go into: the first of FileNames that exists.
func (s Store) Path() string { return s.paths()[0] }

// paths lists the files that exist, or else the usual one.
func (s Store) paths() []string {
	var paths []string
	for _, name := range FileNames {
		path := filepath.Join(s.repo.Root, name)
		isSame := func(earlier string) bool { return disk.Real(earlier) == disk.Real(path) }
		if disk.Exists(path) && !slices.ContainsFunc(paths, isSame) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return []string{filepath.Join(s.repo.Root, fileName)}
	}
	return paths
}

// Load reads every claims file of the main checkout. A missing file has no claims.
func (s Store) Load() (*File, error) {
	var files []*File
	for _, path := range s.paths() {
		f, err := load(path)
		if err != nil {
			return nil, problem.New(problem.Failed, problem.ClaimsDamaged, "cannot read the claims file %s: %v", path, err).
				Detail(problem.FixLabel, "correct it by hand; until then nothing is changed or removed").
				Hint(problem.Run("or set it aside and rebuild it", "doctor", "--fix"))
		}
		f.path = path
		files = append(files, f)
	}
	files[0].others = files[1:]
	return files[0], nil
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

// Save writes the files that have changed. It writes the main file first, so that a crash cannot lose
// a claim that is moving there from another file.
func (s Store) Save(ctx context.Context, f *File) error {
	for _, each := range append([]*File{f}, f.others...) {
		var err error
		switch {
		case !each.changed:
		case each.ofWorktree:
			err = s.removeWorktreeFile(each)
		default:
			err = s.save(ctx, each.path, each)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// save writes one file, and keeps its live claims out of git status and out of commits.
func (s Store) save(ctx context.Context, path string, f *File) error {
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
		return s.saveHistorySeparately(released)
	}
	if err := s.repo.Exclude(path); err != nil {
		return fmt.Errorf("keep %s out of git status: %w", fileName, err)
	}
	f.addToHistory(released)
	return s.writeFile(path, f)
}

// saveHistorySeparately records releases in a separate file. It is for a tracked claims file, which would
// never equal its committed copy again if it had the history.
func (s Store) saveHistorySeparately(released []*yaml.Node) error {
	if len(released) == 0 {
		return nil
	}
	path := filepath.Join(s.stateDir, "completed.yaml")
	history, err := load(path)
	if err != nil {
		history = Empty() // A damaged history starts again.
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
	paths := s.paths()
	path := paths[max(0, slices.IndexFunc(paths, isDamaged))]
	copyPath = s.damagedPath(path, now)
	if err := disk.Copy(disk.Real(path), copyPath, nil); err != nil {
		return "", fmt.Errorf("keep a copy of the damaged claims file: %w", err)
	}
	fresh, err := s.emptyFile(ctx, path)
	if err != nil {
		return copyPath, err
	}
	return copyPath, s.save(ctx, path, fresh)
}

func isDamaged(path string) bool {
	_, err := load(path)
	return err != nil
}

// damagedPath is where a copy of a file that cannot be read is kept.
func (s Store) damagedPath(path string, now time.Time) string {
	return filepath.Join(s.stateDir, "damaged-"+now.UTC().Format("20060102-150405.000")+"-"+filepath.Base(path))
}

// emptyFile returns a file with no claims. It is the committed copy of path if that copy has no
// claims, and otherwise a new file.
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
