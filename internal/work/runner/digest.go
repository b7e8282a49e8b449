package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/task"
)

// fileDigest returns a text that changes whenever a file's content, mode or type does. It is "" for an absent file.
func fileDigest(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case disk.Absent(err):
		return "", nil
	case err != nil:
		return "", err
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(path)
		return "link to " + strconv.Quote(target), err
	case !info.Mode().IsRegular():
		return info.Mode().Type().String(), nil
	}
	sum, err := disk.SHA256(path)
	return sum + " " + info.Mode().String(), err
}

// digestOfWork returns a text that changes whenever the agent's work does. If nothing is uncommitted, the text is
// the id of the commit that is checked out.
func (a *attempt) digestOfWork(ctx context.Context) (string, error) {
	status, err := a.w.Repo.In(a.site.Path).WithoutHooks().Status(ctx, git.StatusOptions{Submodules: "dirty", SkipUnreadable: true})
	if err != nil {
		return "", fmt.Errorf("read its changes: %w", err)
	}
	var changes []string
	for _, path := range status.Paths() {
		digest, err := fileDigest(filepath.Join(a.site.Path, path))
		if err != nil {
			return "", fmt.Errorf("read its changes: %w", err)
		}
		isOfSetUp := func(file task.SetUpFile) bool { return string(file.Path) == path && file.Digest == digest }
		if !slices.ContainsFunc(a.SetUp, isOfSetUp) {
			changes = append(changes, path+"\x00"+digest)
		}
	}
	if len(changes) == 0 {
		return status.Head, nil
	}
	slices.Sort(changes)
	return hashOf(slices.Concat([]string{status.Head}, changes, status.Unmerged)...), nil
}

// hashOf returns a short hash of the parts.
func hashOf(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}
