package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/problem"
)

// Repo is a repository with all of its worktrees.
type Repo struct {
	Git
	// Common is the git directory that all worktrees share.
	Common string
	// Root is the main checkout, or Common in a bare repository.
	Root string
	Bare bool
}

type version struct{ major, minor int }

func (v version) atLeast(major, minor int) bool {
	return v.major > major || v.major == major && v.minor >= minor
}

// Open finds the repository that holds dir. Every git process that it starts
// carries caller in CallerVar.
func Open(ctx context.Context, dir, caller string) (*Repo, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, problem.New(problem.Failed, problem.GitMissing, "git was not found on PATH: install git 2.38 or later")
	}
	g := Git{program: program, dir: dir, env: []string{CallerVar + "=" + caller}}
	var found version
	checked := make(chan error, 1)
	go func() {
		var err error
		found, err = g.checkVersion(ctx)
		checked <- err
	}()
	repo, err := g.discover(ctx)
	if versionErr := <-checked; versionErr != nil {
		return nil, versionErr
	}
	if err != nil {
		return nil, err
	}
	g.version = found
	repo.Git = g.In(repo.Root)
	return repo, nil
}

func (g Git) checkVersion(ctx context.Context) (version, error) {
	var v version
	out, err := g.In(".").read(ctx, "version")
	if err != nil {
		return v, err
	}
	if _, err := fmt.Sscanf(out, "git version %d.%d", &v.major, &v.minor); err != nil {
		return v, problem.New(problem.Failed, problem.GitMissing, "%s does not look like git (it says %q): install git 2.38 or later", g.program, out)
	}
	if !v.atLeast(2, 38) {
		return v, problem.New(problem.Failed, problem.GitTooOld, "%s is too old: install git 2.38 or later", out)
	}
	return v, nil
}

func (g Git) discover(ctx context.Context) (*Repo, error) {
	out, err := g.read(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir",
		"--is-bare-repository", "--is-inside-work-tree", "--show-cdup")
	if failure, ok := errors.AsType[*Error](err); ok && failure.Code == 128 {
		if strings.Contains(failure.Stderr, "not a git repository (or any") {
			return nil, problem.New(problem.Failed, problem.NoRepository, "%s is not in a git repository: change to one, or create it", g.dir).
				Hint(problem.Shell("create it", "git", "init"))
		}
		return nil, problem.New(problem.Failed, problem.NoRepository, "git cannot open the repository at %s: %s", g.dir, failure.Stderr)
	}
	if err != nil {
		return nil, err
	}
	fields := strings.Split(out, "\n")
	if len(fields) < 4 || !filepath.IsAbs(fields[1]) {
		return nil, fmt.Errorf("git rev-parse gave an unexpected answer: %q", out)
	}
	repo := &Repo{Common: disk.Real(fields[0]), Bare: fields[2] == "true"}
	switch {
	case repo.Bare:
		repo.Root = repo.Common
	case fields[0] == fields[1] && fields[3] == "true" && len(fields) == 5:
		repo.Root = filepath.Join(disk.Real(g.dir), fields[4])
	default:
		err = repo.findRoot(ctx, g)
	}
	return repo, err
}

// rootNote is where the main checkout's path is kept when git has no record of it.
const rootNote = "activework/root"

// findRoot locates the main checkout from outside of it.
func (r *Repo) findRoot(ctx context.Context, g Git) error {
	settings, err := g.In(r.Common).with("GIT_DIR="+r.Common).Config(ctx, `^core\.(bare|worktree)$`)
	if err != nil {
		return err
	}
	switch {
	case settings.Bool("core.bare"):
		r.Root, r.Bare = r.Common, true
	case settings.Get("core.worktree") != "":
		r.Root = disk.Real(disk.Abs(r.Common, settings.Get("core.worktree")))
	case filepath.Base(r.Common) == ".git":
		r.Root = filepath.Dir(r.Common)
	default:
		note, _ := os.ReadFile(filepath.Join(r.Common, rootNote))
		if target, err := ReadGitFile(string(note)); len(note) == 0 || err != nil || disk.Real(target) != r.Common {
			return problem.New(problem.Failed, problem.NoRepository,
				"the main checkout of %s is unknown: run this command from the main checkout once", r.Common)
		}
		r.Root = string(note)
	}
	return nil
}

// RememberRoot lets linked worktrees find a main checkout whose git directory
// is kept elsewhere, as after "git init --separate-git-dir".
func (r *Repo) RememberRoot() error {
	if r.Bare || r.Common == filepath.Join(r.Root, ".git") {
		return nil
	}
	return disk.Write(filepath.Join(r.Common, rootNote), []byte(r.Root), disk.WriteOptions{Volatile: true})
}

// Shallow reports whether part of the history is cut off.
func (r *Repo) Shallow() bool { return disk.Exists(filepath.Join(r.Common, "shallow")) }

// reftable reports whether refs live in a database instead of in files.
func (r *Repo) reftable() bool { return disk.Exists(filepath.Join(r.Common, "reftable")) }

// Exclude keeps a path of the main checkout out of git status. Paths
// elsewhere need nothing.
func (r *Repo) Exclude(path string) error {
	rel, inside := disk.Below(r.Root, path)
	if r.Bare || !inside || rel == "." {
		return nil
	}
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	pattern := "/" + escape.Replace(filepath.ToSlash(rel))
	file := disk.Real(filepath.Join(r.Common, "info", "exclude"))
	data, err := os.ReadFile(file)
	if err != nil && !disk.Absent(err) {
		return err
	}
	for line := range strings.Lines(string(data)) {
		if strings.TrimRight(line, "/\r\n") == pattern {
			return nil
		}
	}
	if len(data) > 0 && data[len(data)-1] != '\n' {
		data = append(data, '\n')
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return disk.Write(file, append(data, pattern+"\n"...), disk.WriteOptions{})
}
