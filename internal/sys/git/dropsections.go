package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// DropBranchConfigs removes the settings of some branches. Git takes a process for each branch, which slows a
// large cleanup down. So the sections that are in the form which git writes go in one rewrite, under git's own lock.
func (r *Repo) DropBranchConfigs(ctx context.Context, branches []string) error {
	if len(branches) > 1 {
		if left, err := dropSectionsFromFile(disk.Real(filepath.Join(r.Common, "config")), branches); err == nil {
			branches = left
		}
	}
	var failed error
	for _, branch := range branches {
		failed = errors.Join(failed, r.DropBranchConfig(ctx, branch))
	}
	return failed
}

// dropSectionsFromFile returns the branches whose sections it has not removed. After an error the file is as it was.
func dropSectionsFromFile(path string, branches []string) (left []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err == nil {
		var kept string
		kept, left = withoutSections(string(content), branches)
		_, err = lock.WriteString(kept)
	}
	if err = errors.Join(err, lock.Chmod(info.Mode().Perm()), lock.Close()); err == nil {
		err = os.Rename(lock.Name(), path)
	}
	if err != nil {
		_ = os.Remove(lock.Name())
	}
	return left, err
}

// withoutSections takes some branches' sections out of a configuration, and returns the branches that it has not
// found. It changes nothing if a person has written a continued line or an unusual header for any branch.
func withoutSections(content string, branches []string) (kept string, left []string) {
	left = slices.Clone(branches)
	var out strings.Builder
	dropping := false
	for line := range strings.Lines(content) {
		bare := strings.TrimSpace(line)
		if strings.HasSuffix(bare, `\`) {
			return content, branches
		}
		if strings.HasPrefix(bare, "[") {
			name, opens := strings.CutPrefix(bare, `[branch "`)
			name, closes := strings.CutSuffix(name, `"]`)
			isUsual := opens && closes && !strings.ContainsAny(name, `"\`)
			if !isUsual && strings.Contains(strings.ToLower(bare), "[branch") && bare != "[branch]" {
				return content, branches
			}
			if dropping = isUsual && slices.Contains(branches, name); dropping {
				left = slices.DeleteFunc(left, func(branch string) bool { return branch == name })
			}
		}
		if !dropping {
			out.WriteString(line)
		}
	}
	return out.String(), left
}
