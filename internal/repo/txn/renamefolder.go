package txn

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
)

// moveFolder moves the folder if nobody is in it, and tells git and the submodules of the new path.
func (tx *Tx) moveFolder(ctx context.Context, intent *journal.RenameIntent) (Renamed, error) {
	path := intent.Path
	if path.Old == path.New {
		return Renamed{Path: path.Old}, nil
	}
	if !folderHasMoved(intent) {
		if err := tx.renameVacantFolder(ctx, intent); err != nil {
			return Renamed{Path: path.Old, WhyFolderStays: err.Error()}, nil //nolint:nilerr // The rest is renamed all the same.
		}
		tx.w.Step("folder moved")
	}
	if err := tx.w.Repo.Relink(ctx, intent.Admin, intent.Admin, path.New); err != nil {
		return Renamed{}, fmt.Errorf("tell git of %s: %w", path.New, err)
	}
	tx.w.Step("relinked")
	from := rescue.Place{Path: path.Old, Admin: intent.Admin}
	to := rescue.Place{Path: path.New, Admin: intent.Admin}
	if err := rescue.RepointModules(ctx, tx.w.Repo, from, to); err != nil {
		return Renamed{}, fmt.Errorf("tell the submodules of %s: %w", path.New, err)
	}
	return Renamed{Path: path.New}, nil
}

// folderHasMoved reports whether the worktree is at its new path already, as it may be after an interrupted rename.
func folderHasMoved(intent *journal.RenameIntent) bool {
	admin, err := git.ReadGitFile(intent.Path.New)
	return err == nil && disk.Real(admin) == intent.Admin
}

// renameVacantFolder renames the folder, unless a process is in it. The user sees its error as the reason why the folder stays.
func (tx *Tx) renameVacantFolder(ctx context.Context, intent *journal.RenameIntent) error {
	path := intent.Path
	users, err := occupancy.Scan(ctx, []string{path.Old})
	if err != nil {
		return err
	}
	inside := users[path.Old]
	for _, user := range inside {
		if user.Caller {
			return errors.New("you are in it")
		}
	}
	if len(inside) > 0 {
		return fmt.Errorf("the process %d is in it (%s)", inside[0].PID, inside[0].Command)
	}
	excludeErr := tx.exclude(ctx, intent.Name.New, path.New)
	mkdirErr := disk.MkdirAll(filepath.Dir(path.New), 0o777)
	if err := errors.Join(excludeErr, mkdirErr); err != nil {
		return err
	}
	return os.Rename(path.Old, path.New)
}
