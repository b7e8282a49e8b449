package inspect

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/contents"
	"github.com/activework/activework/internal/worktree/guard"
)

// Husk describes the folder that a removal left behind, because a process was in it.
type Husk struct {
	// Folders lists its folders, deepest first.
	Folders []string
	// Permit allows rescuing the files that were written into the folder since. It is nil if there are none.
	Permit *Permit
}

// CheckHusk asks the guards whether a husk may be deleted.
func CheckHusk(ctx context.Context, v *view.View, path string) (Husk, error) {
	const reuse = false
	return checkHusk(ctx, v, path, reuse)
}

// CheckHuskForReuse asks the guards whether a husk may be emptied. The folder itself stays, as do the processes in it.
func CheckHuskForReuse(ctx context.Context, v *view.View, path string) (Husk, error) {
	const reuse = true
	return checkHusk(ctx, v, path, reuse)
}

func checkHusk(ctx context.Context, v *view.View, path string, reuse bool) (Husk, error) {
	recorded := v.Ledger.Husks[path]
	name := cmp.Or(recorded.Name, filepath.Base(path))
	strays, folders, err := rescue.HuskContents(path)
	if err != nil {
		return Husk{}, fmt.Errorf("list the files left in %s: %w", path, err)
	}
	users, err := occupancy.Scan(ctx, []string{path})
	if err != nil {
		return Husk{}, err
	}
	facts := guard.Facts{
		Name: name, Path: path, Command: "worktree-remove",
		Nested:  v.Inside(path),
		Scanned: true, Users: users[path],
		Contents: &contents.Report{Untracked: strays, Worktrees: worktreesAmong(path, strays)},
	}
	if err := guard.Refusal(guard.Check(facts, guard.Overrides{InUse: reuse, Work: true}).Keep); err != nil {
		return Husk{}, err
	}
	if len(strays) == 0 {
		return Husk{Folders: folders}, nil
	}
	const cause = "written after its removal"
	permit := newPermit(v, rescue.Files, name, cause)
	permit.intent.Path = path
	permit.intent.After = recorded.Removal
	permit.intent.Saved = []string{fmt.Sprintf("%s %s (%s)", text.Count(len(strays), "file"), cause, text.FirstFew(strays))}
	if reuse {
		permit.OccupiedFolders = append(occupancy.WorkingDirs(path, users[path]), path)
	}
	return Husk{Folders: folders, Permit: permit}, nil
}

// worktreesAmong returns the folders below root that are linked worktrees of a repository elsewhere.
func worktreesAmong(root string, files []string) []string {
	var worktrees []string
	for _, file := range files {
		if filepath.Base(file) != ".git" {
			continue
		}
		folder := filepath.Dir(file)
		admin, err := git.ReadGitFile(filepath.Join(root, folder))
		if err == nil && !disk.Within(root, admin) && disk.Exists(filepath.Join(admin, "commondir")) {
			worktrees = append(worktrees, filepath.ToSlash(folder))
		}
	}
	return worktrees
}
