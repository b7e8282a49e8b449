package runner

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"unicode"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/contents"
	"github.com/activework/activework/internal/worktree/create"
)

// includedFile is one version of a file that .worktreeinclude selects.
type includedFile struct {
	// blob is the id that the file's content would have in git.
	path, blob string
	// text is the file's content, trimmed of white space. It is nil if the content is too short or
	// too long to search for.
	text []byte
}

const (
	// A shorter text, such as "PORT=3000", is in other files by chance.
	shortestSearched = 16
	// searchedBytes is how much of each file is searched for the text of an included file.
	searchedBytes = 1 << 20
)

// isIn reports whether another file is a copy of this file, or contains its whole text. The other file is given by
// its blob id and its first bytes.
func (f includedFile) isIn(blob string, start []byte) bool {
	return f.blob == blob || f.text != nil && bytes.Contains(start, f.text)
}

// readIncluded reads the included files in the main checkout. It also reads their copies in a worktree, since a
// hook may have changed those. Worktree may be "".
func readIncluded(ctx context.Context, w *workspace.Workspace, worktree string, idLength int) ([]includedFile, error) {
	paths, err := create.IncludedFiles(ctx, w)
	if err != nil {
		return nil, err
	}
	checkouts := []string{w.Repo.Root}
	if worktree != "" {
		checkouts = append(checkouts, worktree)
	}
	folders := contents.DisposableFolders(w.Repo.Root, w.Config.Disposable)
	var included []includedFile
	for _, rel := range paths {
		if folders.OutermostAbove(rel) != "" { // A licence in node_modules is no secret.
			continue
		}
		for _, checkout := range checkouts {
			file, mayBeSecret, err := readIncludedFile(checkout, rel, idLength)
			if err != nil {
				return nil, err
			}
			if mayBeSecret {
				included = append(included, file)
			}
		}
	}
	return included, nil
}

// readIncludedFile reads one included file. Only a regular file with a letter or a digit may be a secret: another
// file can contain "{}" without being a copy.
func readIncludedFile(checkout, rel string, idLength int) (file includedFile, mayBeSecret bool, err error) {
	path := filepath.Join(checkout, rel)
	info, err := os.Stat(path)
	if disk.Absent(err) || err == nil && !info.Mode().IsRegular() {
		return file, false, nil
	}
	content, err := os.Open(path)
	if err != nil {
		return file, false, err
	}
	defer content.Close()
	start, err := io.ReadAll(io.LimitReader(content, searchedBytes))
	hasWords := bytes.ContainsFunc(start, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	if err != nil || !hasWords {
		return file, false, err
	}

	file.path = rel
	if text := bytes.TrimSpace(start); len(text) >= shortestSearched && info.Size() < searchedBytes {
		file.text = text
	}
	file.blob, err = git.BlobID(io.NewSectionReader(content, 0, info.Size()), info.Size(), idLength)
	return file, true, err
}
