package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
)

// Repo is a repository with all of its worktrees.
type Repo struct {
	Git
	// Common is the git directory that all worktrees share.
	Common string
	// Root is the main checkout, or Common in a bare repository.
	Root string
	Bare bool
	// reader is nil unless WithReader has set it.
	reader *objectReader
}

type version struct{ major, minor int }

func (v version) atLeast(oldest version) bool {
	return v.major > oldest.major || v.major == oldest.major && v.minor >= oldest.minor
}

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string, caller Caller) (*Repo, error) {
	return open(ctx, Git{dir: dir}, caller)
}

// Reopen opens a repository by its Root or its Common, as an earlier command found them.
func Reopen(ctx context.Context, dir string, caller Caller) (*Repo, error) {
	if disk.Exists(filepath.Join(dir, ".git")) {
		return Open(ctx, dir, caller)
	}
	return open(ctx, Git{dir: dir, bare: true}, caller)
}

func open(ctx context.Context, g Git, caller Caller) (*Repo, error) {
	g = g.calledBy(caller)
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, problem.New(problem.Failed, problem.GitMissing, "git was not found on PATH: install git 2.38 or later")
	}
	g.program = program

	var found version
	var versionErr error
	var checking sync.WaitGroup
	checking.Go(func() { found, versionErr = g.checkVersion(ctx) })
	repo, err := g.discover(ctx)
	checking.Wait()
	if versionErr != nil {
		return nil, versionErr
	}
	if err != nil {
		return nil, err
	}
	repo.Git = Git{program: program, dir: repo.Root, bare: repo.Bare}.calledBy(caller)
	repo.version = found
	repo.allSettings = newSettingsCache(repo.Common)
	return repo, nil
}

// CalledBy returns the same repository for another operation.
func (r *Repo) CalledBy(caller Caller) *Repo {
	other := *r
	other.Git = r.calledBy(caller)
	other.allSettings = newSettingsCache(r.Common)
	return &other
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
	if !v.atLeast(version{2, 38}) {
		return v, problem.New(problem.Failed, problem.GitTooOld, "%s is too old: install git 2.38 or later", out)
	}
	return v, nil
}

func (g Git) discover(ctx context.Context) (*Repo, error) {
	fields, err := g.revParse(ctx, "--git-common-dir", "--git-dir", "--is-bare-repository", "--is-inside-work-tree", "--show-cdup")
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
	if len(fields) < 4 || !filepath.IsAbs(fields[1]) {
		return nil, unexpected("rev-parse", strings.Join(fields, "\n"))
	}
	common, gitDir := fields[0], fields[1]
	insideWorkTree := fields[3] == "true"
	repo := &Repo{Common: disk.Real(common), Bare: fields[2] == "true"}
	switch {
	case repo.Bare:
		repo.Root = repo.Common
	case gitDir == common && insideWorkTree && len(fields) == 5 && !g.bare:
		repo.Root = filepath.Join(disk.Real(g.dir), fields[4])
	default:
		err = repo.findRoot(ctx, g)
	}
	return repo, err
}

// revParse returns the answer to each option of git rev-parse. Git prints one unquoted answer
// on each line. So if a path contains a newline, each option gets a call of its own.
func (g Git) revParse(ctx context.Context, options ...string) ([]string, error) {
	command := []string{"rev-parse", "--path-format=absolute"}
	out, err := g.read(ctx, append(command, options...)...)
	answers := strings.Split(out, "\n")
	if err != nil || len(answers) <= len(options) {
		return answers, err
	}
	answers = make([]string, len(options))
	for i, option := range options {
		if answers[i], err = g.read(ctx, append(command, option)...); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

// rootFile is where the main checkout's path is kept when git has no record of it.
const rootFile = "activework/root"

// findRoot locates the main checkout from outside of it.
func (r *Repo) findRoot(ctx context.Context, g Git) error {
	if hasPlainLayout(r.Common) {
		r.Root = filepath.Dir(r.Common)
		return nil
	}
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
		saved, _ := os.ReadFile(filepath.Join(r.Common, rootFile))
		if target, err := ReadGitFile(string(saved)); len(saved) == 0 || err != nil || disk.Real(target) != r.Common {
			return problem.New(problem.Failed, problem.NoRepository,
				"the main checkout of %s is unknown: run this command from the main checkout once", r.Common)
		}
		r.Root = string(saved)
	}
	return nil
}

// hasPlainLayout reports whether a git directory is certainly the .git of a main checkout.
// That saves a process in each command from a linked worktree. If it is not certain, findRoot asks git.
func hasPlainLayout(common string) bool {
	config, err := disk.ReadRegular(filepath.Join(common, "config"))
	return err == nil && filepath.Base(common) == ".git" && isPlainConfig(string(config))
}

// isPlainConfig reports whether a config file says "bare = false", and has nothing that could put the work tree elsewhere.
func isPlainConfig(config string) bool {
	notBare := false
	for line := range strings.Lines(strings.ToLower(config)) {
		line = strings.TrimSpace(line)
		switch {
		case line == "bare = false":
			notBare = true
		case strings.HasPrefix(line, "bare"), strings.HasPrefix(line, "worktree"), strings.HasPrefix(line, "[include"):
			return false // core.bare, core.worktree or extensions.worktreeConfig, or a file that may have them.
		case strings.HasPrefix(line, "[") && strings.Index(line, "]") != len(line)-1:
			return false // A setting may follow on the line of its section.
		}
	}
	return notBare
}

// RememberRoot lets linked worktrees find a main checkout whose git directory
// is kept elsewhere, as after "git init --separate-git-dir".
func (r *Repo) RememberRoot() error {
	if r.Bare || r.Common == filepath.Join(r.Root, ".git") {
		return nil
	}
	return disk.Write(filepath.Join(r.Common, rootFile), []byte(r.Root), disk.WriteOptions{Volatile: true})
}

// Shallow reports whether part of the history is cut off.
func (r *Repo) Shallow() bool { return disk.Exists(filepath.Join(r.Common, "shallow")) }

// usesReftable reports whether refs live in a database instead of in files.
func (r *Repo) usesReftable() bool { return hasReftable(r.Common) }
