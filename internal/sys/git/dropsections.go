package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// DropBranchConfigs removes the settings of some branches. Git needs a process for each branch, which slows a large
// cleanup down. So this rewrites the configuration file once, and asks git only for the branches that remain.
func (r *Repo) DropBranchConfigs(ctx context.Context, branches []string) error {
	if len(branches) > 1 {
		path := disk.Real(filepath.Join(r.Common, "config"))
		// If the rewrite fails, as when the file is locked, git removes every section below.
		if remaining, err := dropSectionsFromFile(path, branches); err == nil {
			branches = remaining
		}
	}
	var failed error
	for _, branch := range branches {
		failed = errors.Join(failed, r.DropBranchConfig(ctx, branch))
	}
	return failed
}

// dropSectionsFromFile removes some branches' sections from a configuration file, and returns the branches whose
// sections it has not removed. After an error the file is as it was.
//
// It locks the file as git does: it creates PATH.lock, writes the new content there, and renames the lock to PATH.
func dropSectionsFromFile(path string, branches []string) (remaining []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration's permissions: %w", err)
	}
	lock, err := os.OpenFile(path+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, fmt.Errorf("lock the configuration: %w", err)
	}
	defer func() {
		// After a successful rename, a file of the lock's name belongs to another process.
		if err != nil {
			_ = lock.Close()
			_ = os.Remove(lock.Name())
		}
	}()
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	newContent, remaining := withoutSections(string(content), branches)
	if err := writeAndClose(lock, newContent, info.Mode().Perm()); err != nil {
		return nil, fmt.Errorf("write the new configuration: %w", err)
	}
	if err := os.Rename(lock.Name(), path); err != nil {
		return nil, fmt.Errorf("replace the configuration: %w", err)
	}
	return remaining, nil
}

func writeAndClose(file *os.File, content string, mode fs.FileMode) error {
	if _, err := file.WriteString(content); err != nil {
		return err
	}
	if err := file.Chmod(mode); err != nil {
		return err
	}
	// Without this, a power cut after the rename could leave the repository with an empty configuration.
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

// withoutSections takes some branches' sections out of a configuration, and returns the branches that it has not
// found. As in git config --remove-section, a section runs up to the next header, and its comments go with it.
//
// It understands only what git itself writes. It changes nothing if any line ends in a backslash, because the next
// line may then only look like a header. Nor does it if any branch's header has another form than git's.
func withoutSections(content string, branches []string) (newContent string, remaining []string) {
	remaining = slices.Clone(branches)
	var out strings.Builder
	dropping := false
	for line := range strings.Lines(content) {
		trimmed := strings.TrimSpace(line)
		if strings.HasSuffix(trimmed, `\`) {
			return content, branches
		}
		if strings.HasPrefix(trimmed, "[") {
			name, isBranch := parseBranchHeader(trimmed)
			if !isBranch && mayNameBranch(trimmed) {
				return content, branches
			}
			dropping = isBranch && slices.Contains(branches, name)
			if dropping {
				remaining = slices.DeleteFunc(remaining, func(branch string) bool { return branch == name })
			}
		}
		if !dropping {
			out.WriteString(line)
		}
	}
	return out.String(), remaining
}

// parseBranchHeader reads a line that is exactly [branch "NAME"], with no escapes in the name.
func parseBranchHeader(line string) (name string, ok bool) {
	name, hasPrefix := strings.CutPrefix(line, `[branch "`)
	name, hasSuffix := strings.CutSuffix(name, `"]`)
	return name, hasPrefix && hasSuffix && !strings.ContainsAny(name, `"\`)
}

// mayNameBranch reports whether a header could be a branch's in any spelling, such as [branch.NAME] or [Branch "NAME"].
func mayNameBranch(header string) bool {
	return header != "[branch]" && strings.Contains(strings.ToLower(header), "[branch")
}
