package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// Paused names the operation that is under way in a git directory, or is "".
func (g Git) Paused(ctx context.Context, gitDir string) (string, error) {
	names, err := disk.List(gitDir)
	if err != nil {
		return "", err
	}
	if slices.Contains(names, "reftable") {
		for _, name := range []string{"CHERRY_PICK_HEAD", "REVERT_HEAD"} {
			oid, err := g.Admin(gitDir).Commit(ctx, name)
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

// returnFiles name the branch that a paused operation goes back to.
var returnFiles = [...]string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"}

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
	for _, file := range append(returnFiles[:], "rebase-merge/update-refs") {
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

// RenamePaused makes a paused operation return to another branch.
func RenamePaused(admin, from, to string) error {
	for _, file := range returnFiles {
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

// IsOID reports whether s is a full object id.
func IsOID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}
