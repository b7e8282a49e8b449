package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
)

// Export writes some files of the target below dir. An error names the file that cannot be had.
func (p *Plan) Export(ctx context.Context, files []File, dir string) error {
	r := p.Present
	store := chunksIn(r.store.Dir())
	var inGit []File
	var oids []string
	for _, file := range files {
		var err error
		switch content := p.Target.contents[file.OID]; {
		case file.Filtered:
			err = writeFile(dir, file, func(w io.Writer) error { return r.git.WriteCheckedOut(ctx, file.OID, string(file.Path), w) })
		case content != nil:
			err = writeFile(dir, file, func(w io.Writer) error { return store.Copy(w, content) })
		default:
			inGit = append(inGit, file)
			oids = append(oids, file.OID)
		}
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
	}
	if len(inGit) == 0 {
		return nil
	}

	written := map[int]bool{}
	err := r.git.Blobs(ctx, oids, func(i int, blob io.Reader) error {
		written[i] = true
		return writeFile(dir, inGit[i], func(w io.Writer) error {
			_, err := io.Copy(w, blob)
			return err
		})
	})
	var lost []string
	for i, file := range inGit {
		if !written[i] {
			lost = append(lost, string(file.Path))
		}
	}
	if err == nil && len(lost) > 0 {
		return fmt.Errorf("git no longer has %s", text.FirstFew(lost))
	}
	return err
}

// ExportStaged writes into dir the staged blobs that the index gets back. Each file is named after its blob's id.
func (p *Plan) ExportStaged(dir string) error {
	store := chunksIn(p.Present.store.Dir())
	_, entries := p.IndexChanges()
	for _, entry := range entries {
		content := p.Target.contents[entry.OID]
		if content == nil || entry.IntentToAdd || disk.Exists(filepath.Join(dir, entry.OID)) {
			continue
		}
		if err := writeFile(dir, File{Path: Path(entry.OID), Mode: 0o600}, func(w io.Writer) error { return store.Copy(w, content) }); err != nil {
			return fmt.Errorf("get the staged %s: %w", entry.Path, errors.Unwrap(err))
		}
	}
	return nil
}

// writeFile makes a new file or link below dir. Fill writes its bytes, or the link's target.
func writeFile(dir string, file File, fill func(io.Writer) error) error {
	path := filepath.Join(dir, filepath.FromSlash(string(file.Path)))
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	switch {
	case err != nil:
	case file.Mode == fs.ModeSymlink:
		err = writeLink(path, fill)
	default:
		err = writeRegular(path, file, fill)
	}
	if err != nil {
		return fmt.Errorf("get %s: %w", file.Path, err)
	}
	return nil
}

func writeLink(path string, fill func(io.Writer) error) error {
	var target strings.Builder
	if err := fill(&target); err != nil {
		return err
	}
	return os.Symlink(target.String(), path)
}

func writeRegular(path string, file File, fill func(io.Writer) error) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(out), out.Chmod(file.Mode), out.Close()); err != nil || file.Modified == 0 {
		return err
	}
	// An old object file with a new time would look up to date.
	return os.Chtimes(path, time.Time{}, time.Unix(0, file.Modified))
}
