//go:build unix

package tests

// The model looks at the repository with git and the filesystem, never with aw.

import (
	"crypto/sha1"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// objectID is git's name for a commit, or for a file's bytes.
type objectID string

// fileVersion is a file as git would record it.
type fileVersion struct {
	mode string
	blob objectID
}

// fileSet holds files by their path.
type fileSet map[string]fileVersion

// checkoutState is a worktree at one moment.
type checkoutState struct {
	name string
	// branch is "" if HEAD is detached.
	branch string
	head   objectID
	// files holds the tracked and untracked files. Disposable ones are in no set.
	committed, index, files, ignored fileSet
	claimed, folderGone              bool
}

func (c checkoutState) path() string    { return "worktrees/" + c.name }
func (c checkoutState) hasFolder() bool { return !c.folderGone }

// isDirty reports whether anything is staged, edited or untracked.
func (c checkoutState) isDirty() bool {
	return !maps.Equal(c.index, c.committed) || c.hasFolder() && !maps.Equal(c.files, c.index)
}

// hasSameWork compares what a checkpoint holds, apart from the branch's name.
func (c checkoutState) hasSameWork(other checkoutState) bool {
	return c.head == other.head && maps.Equal(c.index, other.index) && maps.Equal(c.files, other.files)
}

// equalsCheckpoint compares all that a checkpoint holds.
func (c checkoutState) equalsCheckpoint(saved checkoutState) bool {
	return c.hasSameWork(saved) && c.branch == saved.branch
}

// equalsRescue compares all that a rescue holds, apart from the branch's name.
func (c checkoutState) equalsRescue(removed checkoutState) bool {
	if removed.folderGone {
		return c.head == removed.head && maps.Equal(c.index, removed.index)
	}
	return c.hasSameWork(removed) && maps.Equal(c.ignored, removed.ignored)
}

func (c checkoutState) String() string {
	return fmt.Sprintf("%s on %q at %.7s\n  index:  %s\n  files:  %s\n  ignored:%s", c.name, c.branch, c.head, c.index, c.files, c.ignored)
}

func (s fileSet) String() string {
	var out strings.Builder
	for _, path := range slices.Sorted(maps.Keys(s)) {
		fmt.Fprintf(&out, " %s=%s:%.7s", path, s[path].mode, s[path].blob)
	}
	return out.String()
}

// allWorktrees returns the worktrees in the order of their names.
func (m *model) allWorktrees() []checkoutState {
	return slices.SortedFunc(maps.Values(m.worktrees), func(a, b checkoutState) int { return strings.Compare(a.name, b.name) })
}

// worktreeOn returns the name of the worktree that has a branch checked out, or "".
func (m *model) worktreeOn(branch string) string {
	for _, tree := range m.worktrees {
		if branch != "" && tree.branch == branch {
			return tree.name
		}
	}
	return ""
}

// observe reads every branch and worktree, and notes the commits that they are at.
func (m *model) observe() {
	m.branches = map[string]objectID{}
	for line := range strings.Lines(m.run("git branch --format='%(refname:lstrip=2) %(objectname)'")) {
		words := strings.Fields(line)
		m.branches[words[0]] = objectID(words[1])
		m.promiseCommit(objectID(words[1]))
	}
	m.worktrees = map[string]checkoutState{}
	admins, _ := filepath.Glob(filepath.Join(m.repo, ".git/worktrees/*"))
	for _, admin := range admins {
		tree := m.readCheckout(admin)
		m.worktrees[tree.name] = tree
		m.promiseCommit(tree.head)
	}
}

// observeOne is observe for a step that can have changed only one worktree.
func (m *model) observeOne(name string) checkoutState {
	admin := m.run("git -C worktrees/" + name + " rev-parse --absolute-git-dir")
	m.worktrees[name] = m.readCheckout(admin)
	return m.worktrees[name]
}

// describeCheckout prints four parts: the .git file's path, HEAD, its files and the index.
const describeCheckout = `format='%(objectmode) %(objectname) %(path)'
cat "$GIT_DIR/gitdir"; echo ---
git rev-parse HEAD --symbolic-full-name HEAD; echo ---
git ls-tree -r --format="$format" HEAD; echo ---
git ls-files --format="$format"`

// readCheckout reads the worktree that git has registered in the folder admin.
func (m *model) readCheckout(admin string) checkoutState {
	parts := strings.Split(m.run("export GIT_DIR='"+admin+"'\n"+describeCheckout), "---")
	folder := filepath.Dir(strings.TrimSpace(parts[0]))
	head := strings.Fields(parts[1])
	tree := checkoutState{
		name:       filepath.Base(folder),
		head:       objectID(head[0]),
		committed:  parseFileSet(parts[2]),
		index:      parseFileSet(parts[3]),
		files:      fileSet{},
		ignored:    fileSet{},
		claimed:    disk.Exists(filepath.Join(admin, "locked")),
		folderGone: !disk.Exists(folder),
	}
	if branch, attached := strings.CutPrefix(head[1], "refs/heads/"); attached {
		tree.branch = branch
	}
	for path, file := range m.readFolder(folder, "node_modules") {
		if slices.Contains(ignoredPaths, path) {
			tree.ignored[path] = file
		} else if path != ".git" {
			tree.files[path] = file
		}
	}
	return tree
}

func parseFileSet(listing string) fileSet {
	files := fileSet{}
	for line := range strings.Lines(strings.TrimSpace(listing)) {
		words := strings.Fields(line)
		files[words[2]] = fileVersion{mode: words[0], blob: objectID(words[1])}
	}
	return files
}

// readFolder returns the files and links below root, less those in folders named skipped.
func (m *model) readFolder(root, skipped string) fileSet {
	files := fileSet{}
	if !disk.Exists(root) {
		return files
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == skipped:
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		files[strings.TrimPrefix(path, root+"/")], err = readFileVersion(path)
		return err
	})
	if err != nil {
		m.t.Fatalf("%v", err)
	}
	return files
}

func readFileVersion(path string) (fileVersion, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return fileVersion{}, err
	}
	if info.Mode().Type() == fs.ModeSymlink {
		target, err := os.Readlink(path)
		return fileVersion{mode: "120000", blob: blobOf([]byte(target))}, err
	}
	mode := "100644"
	if info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	content, err := os.ReadFile(path)
	return fileVersion{mode: mode, blob: blobOf(content)}, err
}

func blobOf(content []byte) objectID {
	object := fmt.Appendf(nil, "blob %d\x00%s", len(content), content)
	return objectID(fmt.Sprintf("%x", sha1.Sum(object)))
}
