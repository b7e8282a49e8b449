package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
)

// PausedOperation names the operation that is under way in a git directory, or is "".
func (g Git) PausedOperation(ctx context.Context, gitDir string) (string, error) {
	names, err := disk.List(gitDir)
	if err != nil {
		return "", err
	}
	if slices.Contains(names, "reftable") {
		for _, name := range []string{"CHERRY_PICK_HEAD", "REVERT_HEAD"} {
			oid, err := g.InGitDir(gitDir).ResolveCommit(ctx, name)
			if err != nil {
				return "", err
			}
			if oid != "" {
				names = append(names, name)
			}
		}
	}
	if slices.Contains(names, "rebase-apply") && disk.Exists(filepath.Join(gitDir, "rebase-apply", "applying")) {
		return "am", nil
	}
	for _, sign := range []struct{ file, operation string }{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick"},
		{"BISECT_LOG", "bisect"},
	} {
		if slices.Contains(names, sign.file) {
			return sign.operation, nil
		}
	}
	return "", nil
}

// returnBranchFiles name the branch that a paused operation goes back to.
var returnBranchFiles = [...]string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"}

// Branches lists the branches that a worktree depends on: the one checked out,
// or the one a paused rebase or bisect returns to, and then any others that a
// rebase will update.
func (w Worktree) Branches() ([]string, error) {
	if w.Branch != "" && !disk.Exists(filepath.Join(w.Admin, "BISECT_START")) {
		return []string{w.Branch}, nil
	}
	var branches []string
	if w.Branch != "" {
		branches = append(branches, w.Branch)
	}
	for _, file := range append(returnBranchFiles[:], "rebase-merge/update-refs") {
		data, err := os.ReadFile(filepath.Join(w.Admin, file))
		if err != nil && !disk.Absent(err) {
			return nil, err
		}
		for _, line := range records(string(data), "\n") {
			if name, ok := strings.CutPrefix(line, Heads); ok || file == "BISECT_START" && !IsOID(line) {
				branches = append(branches, name)
			}
		}
	}
	return branches, nil
}

// WorkBranch returns the branch that is checked out, or else the one that a
// paused operation returns to. It is "" if there is neither.
func (w Worktree) WorkBranch() string {
	if w.Branch != "" {
		return w.Branch
	}
	// After an error the worktree counts as detached, and no branch goes with it.
	if branches, _ := w.Branches(); len(branches) > 0 {
		return branches[0]
	}
	return ""
}

// BranchUsers maps each branch that a worktree depends on to that worktree's path.
func BranchUsers(worktrees []Worktree) (map[string]string, error) {
	users := map[string]string{}
	for _, worktree := range worktrees {
		branches, err := worktree.Branches()
		if err != nil {
			return nil, err
		}
		for _, branch := range branches {
			users[branch] = worktree.Path
		}
	}
	return users, nil
}

// RenameReturnBranch changes the branch that a paused rebase or bisect returns to, after that branch was renamed.
func RenameReturnBranch(admin, from, to string) error {
	for _, file := range returnBranchFiles {
		path := filepath.Join(admin, file)
		line, err := readLine(path)
		if err != nil && !disk.Absent(err) {
			return err
		}
		if line == from || line == Heads+from {
			if err := disk.Write(path, []byte(strings.TrimSuffix(line, from)+to+"\n"), disk.WriteOptions{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckedOutCommits returns the commits that a checkout's files come from:
// HEAD, and the commit that a paused merge, rebase or cherry-pick is bringing in.
func (r *Repo) CheckedOutCommits(ctx context.Context, path string) (commits []string, err error) {
	admin := r.Common
	if path != r.Root {
		if admin, err = ReadGitFile(path); err != nil {
			return nil, err
		}
	}
	paused, err := r.PausedOperation(ctx, admin)
	if err != nil {
		return nil, err
	}
	names := []string{"HEAD"}
	if paused != "" {
		names = append(names, "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")
	}
	for _, name := range names {
		commit, err := r.InGitDir(admin).ResolveCommit(ctx, name)
		if err != nil {
			return nil, err
		}
		if commit != "" {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}

// operationFiles are the files and folders in which a paused operation keeps its state.
var operationFiles = []string{
	"rebase-merge", "rebase-apply", "sequencer", "MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "MERGE_RR", "SQUASH_MSG",
	"BISECT_START", "BISECT_LOG", "BISECT_TERMS", "BISECT_NAMES", "BISECT_ANCESTORS_OK", "BISECT_FIRST_PARENT",
}

// OperationFiles lists the files of whatever is paused in a git directory, relative to it.
func OperationFiles(admin string) ([]string, error) {
	var files []string
	for _, name := range operationFiles {
		err := filepath.WalkDir(filepath.Join(admin, name), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				rel, _ := disk.Below(admin, path)
				files = append(files, filepath.ToSlash(rel))
			}
			return err
		})
		if err != nil && !disk.Absent(err) {
			return nil, err
		}
	}
	return files, nil
}

// RemoveOperationFiles deletes the files of whatever is paused in a git directory.
func RemoveOperationFiles(admin string) error {
	for _, name := range operationFiles {
		if err := disk.RemoveTree(filepath.Join(admin, name)); err != nil {
			return err
		}
	}
	return nil
}

var hexWord = text.Regexp(`\b[0-9a-f]{4,64}\b`)

// ObjectsNamedIn returns the object ids in one of git's own text files. A to-do list abbreviates them.
func ObjectsNamedIn(name string, content []byte) []string {
	abbreviated := strings.Contains(filepath.Base(name), "todo")
	return slices.DeleteFunc(hexWord().FindAllString(string(content), -1), func(word string) bool { return !abbreviated && !IsOID(word) })
}
