package create

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/workspace"
	"github.com/activework/activework/internal/yamldoc"
)

const includeFile = ".worktreeinclude"

// copyIncluded copies the ignored files that .worktreeinclude selects from the
// main checkout into the new worktree at path.
func copyIncluded(ctx context.Context, w *workspace.Workspace, path string) error {
	files, err := includedFiles(ctx, w)
	if err != nil {
		return err
	}
	var copied []string
	for _, rel := range files {
		from := filepath.Join(w.Repo.Root, rel)
		to := filepath.Join(path, rel)
		if !mayCopy(w, from, to) {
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
		w.Log.Info(fmt.Sprintf("Copied %s from %s: %s", text.Count(len(copied), "file"), includeFile, text.Some(copied)))
	}
	return nil
}

// includedFiles lists the ignored files that the patterns select.
func includedFiles(ctx context.Context, w *workspace.Workspace) ([]string, error) {
	saved, err := os.ReadFile(filepath.Join(w.Repo.Root, includeFile))
	if w.Repo.Bare || disk.Absent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	patterns, err := yamldoc.Decode(saved)
	if err != nil {
		return nil, err
	}
	// Git reads only UTF-8, so it gets a copy.
	decoded := filepath.Join(os.TempDir(), "aw-include-"+rand.Text())
	if err := disk.Write(decoded, patterns, disk.WriteOptions{Volatile: true}); err != nil {
		return nil, err
	}
	defer os.Remove(decoded)
	return w.Repo.IgnoredMatching(ctx, decoded)
}

func mayCopy(w *workspace.Workspace, from, to string) bool {
	info, err := os.Lstat(from)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	throughLink := disk.Real(filepath.Dir(to)) != filepath.Dir(to)
	return !throughLink && !disk.Exists(to) && from != w.Claims.Path() && !inOtherCheckout(w.Repo.Root, from)
}

// inOtherCheckout reports whether a file belongs to a worktree, husk or clone
// inside the main checkout.
func inOtherCheckout(root, file string) bool {
	for dir := filepath.Dir(file); dir != root && disk.Within(root, dir); dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, ".git")) {
			return true
		}
	}
	return false
}
