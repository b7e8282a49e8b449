package spare

import (
	"bytes"
	"context"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/activework/activework/internal/sys/cores"
	"github.com/activework/activework/internal/sys/disk"
)

// sealFile is not JSON, because it has an entry for each file and is read while the user waits.
// The version of the spare's record covers it.
const sealFile = "seal.gob"

// seal lists the stamp of every file and folder of a spare at the moment it was finished. Adding a
// file changes the stamp of its folder, so a seal can be checked without listing any folder.
type seal struct{ Tree, Admin []stamped }

// stamped is a file, link or folder, by its slash-separated path below some root.
type stamped struct {
	Path  string
	Stamp disk.Stamp
}

// stampAll returns the stamps of root and of everything below it.
func stampAll(root string) ([]stamped, error) {
	stamper := disk.NewStamper(root)
	defer stamper.Close()
	var all []stamped
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		rel, _ := disk.Below(root, path)
		rel = filepath.ToSlash(rel)
		stamp, err := stamper.Stamp(rel)
		all = append(all, stamped{Path: rel, Stamp: stamp})
		return err
	})
	return all, err
}

// stamp returns the seal of the spare as it is now.
func (s *Spare) stamp() (seal, error) {
	tree, err := stampAll(s.Path())
	if err != nil {
		return seal{}, err
	}
	admin, err := stampAll(s.admin())
	return seal{Tree: tree, Admin: admin}, err
}

// writeSeal stores a seal. It first waits until the files are old enough that any edit would change their stamps.
func (s *Spare) writeSeal(ctx context.Context, sealed seal) error {
	// Do not wait for long if our clock is behind the filesystem's.
	deadline := time.Now().Add(3 * time.Second)
	for _, entry := range slices.Concat(sealed.Tree, sealed.Admin) {
		for !entry.Stamp.IsReliableAt(time.Now()) && time.Now().Before(deadline) && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(sealed); err != nil {
		return err
	}
	return disk.Write(s.file(sealFile), encoded.Bytes(), disk.WriteOptions{Volatile: true})
}

// readSeal returns the stored seal. If the seal is missing or damaged, it returns an empty one, which
// matches nothing.
func (s *Spare) readSeal() seal {
	encoded, err := os.ReadFile(s.file(sealFile))
	if err != nil {
		return seal{}
	}
	var sealed seal
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&sealed); err != nil {
		return seal{}
	}
	return sealed
}

// Intact reports whether nothing in the spare has changed since it was sealed. An error counts as a change.
func (s *Spare) Intact() bool {
	sealed := s.readSeal()
	return s.ownsFolder() && unchanged(s.admin(), sealed.Admin) && unchanged(s.Path(), sealed.Tree)
}

// unchanged reports whether each entry still has its stamp. An empty list counts as changed.
func unchanged(root string, entries []stamped) bool {
	var changed atomic.Bool
	var workers sync.WaitGroup
	for chunk := range slices.Chunk(entries, len(entries)/cores.Count+1) {
		workers.Go(func() {
			stamper := disk.NewStamper(root)
			defer stamper.Close()
			for _, entry := range chunk {
				if now, err := stamper.Stamp(entry.Path); err != nil || now != entry.Stamp {
					changed.Store(true)
					return
				}
			}
		})
	}
	workers.Wait()
	return len(entries) > 0 && !changed.Load()
}

// unsealedFiles lists the files and links that are new or have changed since the seal.
func (s *Spare) unsealedFiles() ([]string, error) {
	sealed := map[stamped]bool{}
	for _, entry := range s.readSeal().Tree {
		sealed[entry] = true
	}
	present, err := stampAll(s.Path())
	var files []string
	for _, entry := range present {
		if !sealed[entry] && !entry.Stamp.Mode.IsDir() && entry.Path != ".git" {
			files = append(files, entry.Path)
		}
	}
	return files, err
}
