package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/disk"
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
	defer disk.Unseal(dir)()
	return disk.Write(filepath.Join(dir, ".git"), []byte("gitdir: "+gitDir+"\n"), disk.WriteOptions{Volatile: true, TempDir: filepath.Dir(dir)})
}

// WriteSignpost makes dir a git directory that no git opens. Each one says
// that a setting is invalid and quotes its value, which is the message.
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
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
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

// Relink makes a folder and an admin directory point at each other. The admin
// directory is at admin now, and will be at home.
func Relink(admin, home, path string) error {
	if err := disk.Write(filepath.Join(admin, "gitdir"), []byte(filepath.Join(path, ".git")+"\n"), disk.WriteOptions{}); err != nil {
		return err
	}
	return WriteGitFile(path, home)
}

// Rehome makes the admin directory that is at admin now usable at home.
func (r *Repo) Rehome(admin, home string) error {
	rel, err := filepath.Rel(home, r.Common)
	if err != nil {
		return err
	}
	return disk.Write(filepath.Join(admin, "commondir"), []byte(rel+"\n"), disk.WriteOptions{Volatile: true})
}
