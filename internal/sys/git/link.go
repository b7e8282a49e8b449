package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// ErrNoGitFile means that a folder's ".git" is not a pointer to a git directory.
var ErrNoGitFile = errors.New("not a gitdir pointer")

// GitFileTarget returns the path written in dir's ".git" file, as written.
func GitFileTarget(dir string) (string, error) {
	path := filepath.Join(dir, ".git")
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", ErrNoGitFile
	}
	line, err := readLine(path)
	if err != nil {
		return "", err
	}
	target, ok := strings.CutPrefix(line, "gitdir: ")
	if !ok {
		return "", ErrNoGitFile
	}
	return target, nil
}

// ReadGitFile returns the git directory that dir's ".git" file points to.
func ReadGitFile(dir string) (string, error) {
	target, err := GitFileTarget(dir)
	return disk.Abs(dir, target), err
}

// WriteGitFile points dir at a git directory.
func WriteGitFile(dir, gitDir string) error {
	defer disk.MakeWritable(dir)()
	return disk.Write(filepath.Join(dir, ".git"), []byte("gitdir: "+gitDir+"\n"), disk.WriteOptions{Volatile: true, TempDir: filepath.Dir(dir)})
}

// WriteSignpost makes dir a git directory in which every git command fails with a message.
// The message is the value of an invalid setting, which git quotes in its error.
func WriteSignpost(dir, message string) error {
	value := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ").Replace(message)
	return writeFiles(dir, []file{
		{"HEAD", "ref: refs/heads/removed\n"}, {"objects/.keep", ""}, {"refs/.keep", ""},
		{"config", "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = \"" + value + "\"\n"},
	})
}

type file struct{ path, content string }

func writeFiles(dir string, files []file) error {
	for _, f := range files {
		path := filepath.Join(dir, f.path)
		if err := disk.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := disk.Write(path, []byte(f.content), disk.WriteOptions{Volatile: true}); err != nil {
			return err
		}
	}
	return nil
}

// Link is how a registration relates to what is on disk.
type Link int

// The states of a Link.
const (
	// Linked means that directory and registration point at each other.
	Linked Link = iota
	Missing
	Broken
)

// Link checks the worktree's directory against its registration. For Broken
// it also says what is wrong.
func (w Worktree) Link() (Link, string) {
	if w.Main {
		return Linked, ""
	}
	info, err := os.Lstat(w.Path)
	switch {
	case disk.Absent(err):
		return Missing, ""
	case err != nil:
		return Broken, err.Error()
	case !info.IsDir():
		return Broken, "a file or link stands at its path"
	}
	target, err := ReadGitFile(w.Path)
	switch {
	case disk.Absent(err):
		return Broken, "its .git file is gone"
	case errors.Is(err, ErrNoGitFile):
		return Broken, "something else stands at its path"
	case err != nil:
		return Broken, err.Error()
	case target != w.Admin && disk.Real(target) != w.Admin:
		return Broken, fmt.Sprintf("its .git file points to %s", target)
	}
	return Linked, ""
}

// Relink makes the folder at path and an admin directory point at each other, as
// "git worktree add" would. The admin directory is at admin now, and the caller will move it to home.
func (r *Repo) Relink(ctx context.Context, admin, home, path string) error {
	toFolder, toAdmin := filepath.Join(path, ".git"), home
	relative, err := r.usesRelativePaths(ctx)
	if err != nil {
		return err
	}
	if relative {
		if toFolder, err = filepath.Rel(home, toFolder); err != nil {
			return err
		}
		if toAdmin, err = filepath.Rel(path, home); err != nil {
			return err
		}
	}
	if err := disk.Write(filepath.Join(admin, "gitdir"), []byte(toFolder+"\n"), disk.WriteOptions{}); err != nil {
		return err
	}
	return WriteGitFile(path, toAdmin)
}

// usesRelativePaths reports whether git would link a new worktree by relative paths. If so, it sets
// extensions.relativeWorktrees as git does, since older versions of git would prune such a worktree.
func (r *Repo) usesRelativePaths(ctx context.Context) (bool, error) {
	if !r.version.atLeast(version{2, 48}) {
		return false, nil
	}
	settings, err := r.Config(ctx, `^(worktree\.userelativepaths|extensions\.relativeworktrees)$`)
	if err != nil || !settings.Bool("worktree.userelativepaths") {
		return false, err
	}
	if settings.Bool("extensions.relativeworktrees") {
		return true, nil
	}
	if err := r.write(ctx, "config", "--local", "core.repositoryFormatVersion", "1"); err != nil {
		return false, err
	}
	return true, r.write(ctx, "config", "--local", "extensions.relativeWorktrees", "true")
}

// WriteCommonDir writes the "commondir" file of the admin directory at admin, so that the directory works once it is moved to home.
func (r *Repo) WriteCommonDir(admin, home string) error {
	rel, err := filepath.Rel(home, r.Common)
	if err != nil {
		return err
	}
	return disk.Write(filepath.Join(admin, "commondir"), []byte(rel+"\n"), disk.WriteOptions{Volatile: true})
}
