package runner

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"unicode"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/handler/create"
)

// includedBlobs returns the files that .worktreeinclude selects, by the id that their content
// would have in git. It reads the main checkout's, and the worktree's copies, which a hook may have changed.
func (a *attempt) includedBlobs(ctx context.Context, worktree string, idLength int) (map[string]string, error) {
	paths, err := create.IncludedFiles(ctx, a.w)
	if err != nil {
		return nil, err
	}
	checkouts := []string{a.w.Repo.Root}
	if worktree != "" {
		checkouts = append(checkouts, worktree)
	}
	folders := newDisposableFolders(a.w.Repo.Root, a.w.Config.Disposable)
	included := map[string]string{}
	for _, rel := range paths {
		if folders.outermostAbove(rel) != "" { // A licence in node_modules is no secret.
			continue
		}
		for _, checkout := range checkouts {
			blob, err := blobIfTelling(filepath.Join(checkout, rel), idLength)
			if err != nil {
				return nil, err
			}
			if blob != "" {
				included[blob] = rel
			}
		}
	}
	return included, nil
}

// blobIfTelling returns the id of a file's content. It is "" for what is no file, and for
// content such as "{}", which another file may have without being a copy.
func blobIfTelling(path string, idLength int) (string, error) {
	info, err := os.Stat(path)
	if disk.Absent(err) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start := make([]byte, 512)
	n, _ := file.ReadAt(start, 0) // Reading the whole file, below, reports any failure.
	hasWords := bytes.ContainsFunc(start[:n], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	if !hasWords && int64(n) == info.Size() {
		return "", nil
	}
	return git.BlobID(file, info.Size(), idLength)
}
