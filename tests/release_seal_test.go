//go:build unix

package tests

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// spareSeal is what 179e824 stored to tell that nobody has touched a spare. It
// has the inode and the times of each file, which no archive can bring back.
type spareSeal struct{ Tree, Admin []sealedFile }

type sealedFile struct {
	Path  string
	Stamp sealedStamp
}

type sealedStamp struct {
	Mode              fs.FileMode
	Size              int64
	Inode             uint64
	Modified, Changed int64
}

// resealSpares makes each seal among the entries fit the files that were just
// written. A file that the seal did not list stays unlisted.
func resealSpares(work string, entries []archiveEntry) error {
	for _, entry := range entries {
		if filepath.Base(entry.path) != "seal.gob" {
			continue
		}
		var seal spareSeal
		if err := gob.NewDecoder(strings.NewReader(entry.content)).Decode(&seal); err != nil {
			return fmt.Errorf("decode %s: %w", entry.path, err)
		}
		spare := filepath.Join(work, filepath.Dir(entry.path))
		if err := restamp(filepath.Join(spare, "tree"), seal.Tree); err != nil {
			return err
		}
		if err := restamp(filepath.Join(spare, "git"), seal.Admin); err != nil {
			return err
		}

		var encoded bytes.Buffer
		if err := gob.NewEncoder(&encoded).Encode(seal); err != nil {
			return fmt.Errorf("encode %s: %w", entry.path, err)
		}
		entry.content = encoded.String()
		if err := entry.write(work); err != nil {
			return err
		}
	}
	return nil
}

func restamp(root string, files []sealedFile) error {
	for i, file := range files {
		info, err := os.Lstat(filepath.Join(root, file.Path))
		if err != nil {
			return err
		}
		now := disk.StampOf(info)
		files[i].Stamp = sealedStamp{Mode: now.Mode, Size: now.Size, Inode: now.Inode, Modified: now.Modified, Changed: now.Changed}
	}
	return nil
}
