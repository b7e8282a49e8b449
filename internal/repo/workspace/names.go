package workspace

import (
	"cmp"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
)

// maxName leaves room in a file name for a prefix and git's ".lock".
const maxName = 200

// CheckName refuses what would not work as a branch, a folder and a shell word.
func CheckName(name string) error {
	why := whyInvalid(name)
	if why == "" {
		return nil
	}
	return problem.New(problem.Usage, problem.InvalidName, "invalid name %.60q: %s", name, why).
		Detail(problem.FixLabel, "use letters, digits and - _ . /, as in plan-29 or fix/login")
}

// whyInvalid says what is wrong with a name, or returns "".
func whyInvalid(name string) string {
	special := func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N, unicode.M) && !strings.ContainsRune("-_./+@#=,", r)
	}
	switch {
	case name == "":
		return "it is empty"
	case len(name) > maxName:
		return "it is longer than 200 bytes"
	case strings.ContainsFunc(name, special):
		return "it contains a space or a special character"
	case name[0] == '-':
		return "it starts with a dash"
	case name == "HEAD" || name == "@" || strings.HasPrefix(name, "refs/"):
		return "git reserves it"
	case strings.Contains(name, "..") || strings.HasSuffix(name, "."):
		return `it contains ".." or ends with a dot`
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return `a part of it is empty, starts with a dot or ends with ".lock"`
		}
	}
	return ""
}

// PathFor returns where the named worktree goes, before symlinks are resolved.
// A slash becomes "+", so that a/b and a-b get different folders, side by side.
func (w *Workspace) PathFor(name string) string {
	base := w.Repo.Root
	repoName := filepath.Base(base)
	template := w.placement().template
	switch {
	case w.Repo.Bare && strings.HasPrefix(repoName, "."): // project/.bare: the project's folder is the root.
		base = filepath.Dir(base)
		repoName = filepath.Base(base)
	case w.Repo.Bare: // app.git: nothing may go inside it.
		repoName = strings.TrimSuffix(repoName, ".git")
		if !strings.HasPrefix(template, "../") {
			base = filepath.Dir(base)
			template = cmp.Or(w.Config.WorktreePath, "{repo}-worktrees/{name}")
		}
	}
	fill := strings.NewReplacer("{name}", strings.ReplaceAll(name, "/", "+"), "{repo}", repoName)
	return disk.Expand(base, fill.Replace(template))
}

// WorktreesDir is the folder that new worktrees go into, side by side.
func (w *Workspace) WorktreesDir() string { return filepath.Dir(w.PathFor("x")) }

// PathToExclude returns the path that git status must ignore for the named worktree. That is
// the parent folder if the parent is only for worktrees, and otherwise the worktree's own folder.
func (w *Workspace) PathToExclude(name string) string {
	path := w.PathFor(name)
	parent := filepath.Dir(path)
	sharedParent := parent == filepath.Dir(w.PathFor("x"+name))
	namedPlainly := filepath.Base(w.PathFor("x")) == "x"
	if parent != w.Repo.Root && sharedParent && namedPlainly {
		return parent
	}
	return path
}

// BranchFor returns the branch that a new worktree of this name gets.
func (w *Workspace) BranchFor(name string) string {
	return w.Config.BranchPrefix + strings.TrimPrefix(name, w.Config.BranchPrefix)
}

// CouldBeWorktree reports whether a folder in WorktreesDir has a name that PathFor gives out.
func (w *Workspace) CouldBeWorktree(folder string) bool {
	before, after, _ := strings.Cut(filepath.Base(w.PathFor("\x00")), "\x00")
	return strings.HasPrefix(folder, before) && strings.HasSuffix(folder, after)
}
