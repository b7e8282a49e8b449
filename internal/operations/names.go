package operations

import (
	"cmp"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/problem"
)

// maxName leaves room in a file name for a prefix and git's ".lock".
const maxName = 200

// CheckName refuses what would not work as a branch, a folder and a shell word.
func CheckName(name string) error {
	invalid := func(why string) error {
		return problem.New(problem.Usage, problem.InvalidName, "invalid name %.60q: %s", name, why).
			Detail("fix", "use letters, digits and - _ . /, as in plan-29 or fix/login")
	}
	odd := strings.IndexFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.L, unicode.N, unicode.M) && !strings.ContainsRune("-_./+@#=,", r)
	})
	switch {
	case name == "":
		return invalid("it is empty")
	case len(name) > maxName:
		return invalid("it is longer than 200 bytes")
	case odd >= 0:
		return invalid("it contains a space or a special character")
	case name[0] == '-':
		return invalid("it starts with a dash")
	case name == "HEAD" || name == "@" || strings.HasPrefix(name, "refs/"):
		return invalid("git reserves it")
	case strings.Contains(name, "..") || strings.HasSuffix(name, "."):
		return invalid(`it contains ".." or ends with a dot`)
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return invalid(`a part of it is empty, starts with a dot or ends with ".lock"`)
		}
	}
	return nil
}

// pathFor returns where the named worktree goes, before symlinks are resolved.
// A slash becomes "+", so that a/b and a-b get different folders, side by side.
func (w *Workspace) pathFor(name string) string {
	base, repo := w.repo.Root, filepath.Base(w.repo.Root)
	template := cmp.Or(w.config.WorktreePath, "worktrees/{name}")
	switch {
	case w.repo.Bare && strings.HasPrefix(repo, "."): // project/.bare: the project's folder is the root.
		base = filepath.Dir(base)
		repo = filepath.Base(base)
	case w.repo.Bare: // app.git: nothing may go inside it.
		repo = strings.TrimSuffix(repo, ".git")
		if !strings.HasPrefix(template, "../") {
			base = filepath.Dir(base)
			template = cmp.Or(w.config.WorktreePath, "{repo}-worktrees/{name}")
		}
	}
	return disk.Expand(base, strings.NewReplacer("{name}", strings.ReplaceAll(name, "/", "+"), "{repo}", repo).Replace(template))
}

// excludeWorktree keeps the named worktree out of the main checkout's status:
// by its parent folder, if the template sets that aside for worktrees.
func (w *Workspace) excludeWorktree(name string) error {
	path := w.pathFor(name)
	parent := filepath.Dir(path)
	if parent != w.repo.Root && parent == filepath.Dir(w.pathFor("x"+name)) && filepath.Base(w.pathFor("x")) == "x" {
		path = parent
	}
	return w.repo.Exclude(path)
}

// branchFor returns the branch that a new worktree of this name gets.
func (w *Workspace) branchFor(name string) string {
	return w.config.BranchPrefix + strings.TrimPrefix(name, w.config.BranchPrefix)
}
