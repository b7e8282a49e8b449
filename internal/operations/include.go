package operations

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/text"
)

const includeFile = ".worktreeinclude"

// copyIncluded copies the ignored files that .worktreeinclude selects from the
// main checkout into a new worktree.
func (w *Workspace) copyIncluded(ctx context.Context, path string) error {
	patterns, err := w.includePatterns()
	if patterns == "" {
		return err
	}
	defer os.Remove(patterns)
	files, err := w.repo.IgnoredMatching(ctx, patterns)
	if err != nil {
		return err
	}
	var copied []string
	for _, rel := range files {
		from, to := filepath.Join(w.repo.Root, rel), filepath.Join(path, rel)
		info, err := os.Lstat(from)
		throughLink := disk.Real(filepath.Dir(to)) != filepath.Dir(to)
		if err != nil || !info.Mode().IsRegular() || disk.Exists(to) || throughLink || from == w.claims.Path() || w.inOtherCheckout(from) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		if err := disk.Copy(from, to, nil); err != nil {
			return err
		}
		copied = append(copied, rel)
	}
	if len(copied) > 0 {
		w.log.Info(fmt.Sprintf("Copied %s from %s: %s", text.Count(len(copied), "file"), includeFile, text.Some(copied)))
	}
	return nil
}

// includePatterns writes the patterns to a temporary file in the encoding
// that git reads. It returns "" if there are none.
func (w *Workspace) includePatterns() (string, error) {
	data, err := os.ReadFile(filepath.Join(w.repo.Root, includeFile))
	if w.repo.Bare || disk.Absent(err) {
		return "", nil
	}
	if err == nil {
		data, err = text.Decode(data)
	}
	if err != nil {
		return "", err
	}
	path := filepath.Join(os.TempDir(), "aw-include-"+rand.Text())
	return path, disk.Write(path, data, disk.WriteOptions{Volatile: true})
}

// inOtherCheckout reports whether a file belongs to a worktree, husk or clone
// inside the main checkout.
func (w *Workspace) inOtherCheckout(file string) bool {
	for dir := filepath.Dir(file); dir != w.repo.Root && disk.Within(w.repo.Root, dir); dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}
