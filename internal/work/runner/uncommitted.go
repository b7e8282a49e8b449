package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/task"
)

// uncommitted is what git status shows of a checkout at one moment.
type uncommitted struct {
	git.Status
	// stamps has a stamp for each changed path. A deleted file has a zero stamp.
	stamps map[string]disk.Stamp
}

func readUncommitted(ctx context.Context, repo *git.Repo, checkout string) (uncommitted, error) {
	status, err := repo.In(checkout).WithoutHooks().Status(ctx, git.StatusOptions{Submodules: "none", SkipUnreadable: true})
	if err != nil {
		return uncommitted{}, fmt.Errorf("read the changes in %s: %w", checkout, err)
	}
	found := uncommitted{Status: status, stamps: map[string]disk.Stamp{}}
	for _, path := range status.Paths() {
		found.stamps[path] = disk.Stamp{}
		if info, err := os.Lstat(filepath.Join(checkout, path)); err == nil {
			found.stamps[path] = disk.StampOf(info)
		}
	}
	return found, nil
}

// changedSince lists the uncommitted paths that were clean earlier, or have been written since.
func (now uncommitted) changedSince(earlier uncommitted) []string {
	return view.Select(now.Paths(), func(path string) bool {
		stamp, wasChanged := earlier.stamps[path]
		return !wasChanged || stamp != now.stamps[path]
	})
}

// maxRecordedFiles bounds the lists of files in a task's record.
const maxRecordedFiles = 1000

// runWatched runs the agent, and records what changed meanwhile. Without --parallel it records the task's changes.
// With --parallel it records changes in the main checkout.
func (a *attempt) runWatched(ctx context.Context, runAgent func() error) error {
	watched, remember := a.w.Repo.Root, a.rememberChangesInMain
	switch {
	case a.Branch == "":
		watched, remember = a.site.Path, a.rememberWorkInPlace
	case a.w.Repo.Bare:
		return runAgent()
	}
	before, err := readUncommitted(ctx, a.w.Repo, watched)
	if err != nil {
		return err
	}
	if err := runAgent(); err != nil {
		return err
	}
	return remember(ctx, watched, before)
}

// rememberWorkInPlace records the files that a task has changed in the caller's checkout, committed or not.
func (a *attempt) rememberWorkInPlace(ctx context.Context, checkout string, before uncommitted) error {
	ctx = context.WithoutCancel(ctx) // The agent has finished, and an interrupt does not change that.
	after, err := readUncommitted(ctx, a.w.Repo, checkout)
	if err != nil {
		return err
	}
	files := after.changedSince(before)
	if before.Head != "" && after.Head != "" && after.Head != before.Head {
		committed, err := a.w.Repo.Changes(ctx, before.Head, after.Head)
		if err != nil {
			return fmt.Errorf("read what the agent has committed: %w", err)
		}
		for _, change := range committed {
			files = append(files, change.Path)
		}
	}
	head := before.Head
	if earlier := a.InPlace; earlier != nil { // An earlier round's files are the task's too.
		head = earlier.Head
		files = append(files, without(earlier.Files, files)...)
	}
	a.InPlace = &task.InPlace{Checkout: checkout, Head: head, Files: files[:min(len(files), maxRecordedFiles)], Ended: time.Now().UTC()}
	return nil
}

// rememberChangesInMain records what the main checkout has gained while the agent ran.
func (a *attempt) rememberChangesInMain(ctx context.Context, main string, before uncommitted) (err error) {
	if a.ChangedInMain, err = a.gainedSince(ctx, main, before); err != nil || len(a.ChangedInMain) == 0 {
		return err
	}
	// Another task's merge shows as changes while it moves trunk, so look again between two merges.
	merges, err := a.w.State.WaitTurn(ctx, state.MergeQueue, nil)
	if ctx.Err() != nil && err != nil {
		return nil // The agent has finished, and an interrupt does not change that.
	}
	if err != nil {
		return err
	}
	defer merges.End()
	a.ChangedInMain, err = a.gainedSince(ctx, main, before)
	return err
}

// gainedSince lists a checkout's new uncommitted changes. It leaves out the files that were
// untracked before, since such a file is most often the log of this very run.
func (a *attempt) gainedSince(ctx context.Context, checkout string, before uncommitted) ([]string, error) {
	after, err := readUncommitted(context.WithoutCancel(ctx), a.w.Repo, checkout)
	files := without(after.changedSince(before), before.Untracked)
	return files[:min(len(files), maxRecordedFiles)], err
}
