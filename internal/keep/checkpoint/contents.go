package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/keep/lfs"
	"github.com/activework/activework/internal/sys/cores"
	"github.com/activework/activework/internal/sys/git"
)

// saver puts the bytes of one checkpoint into the private store.
type saver struct {
	chunks chunks.Store
	// earlier has the blobs that an earlier checkpoint has stored, and that are still whole.
	earlier map[string]chunks.Content

	mutex    sync.Mutex
	contents map[string]chunks.Content
	// added is the number of bytes by which the store has grown.
	added int64
}

func (s *Series) newSaver(earlier map[string]chunks.Content) *saver {
	return &saver{chunks: s.chunks(), earlier: earlier, contents: map[string]chunks.Content{}}
}

// reuse reports whether a blob is stored already, and then adds it to the checkpoint.
func (s *saver) reuse(oid string) bool {
	if content := s.earlier[oid]; content != nil {
		s.note(oid, content)
		return true
	}
	return false
}

func (s *saver) note(oid string, content chunks.Content) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.contents[oid] = content
}

func (s *saver) put(r io.Reader) (chunks.Content, error) {
	content, added, err := s.chunks.Put(r)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.added += added
	return content, err
}

// saveFiles stores the files that the index does not have. It updates the reading to the bytes that it has stored.
func (s *saver) saveFiles(ctx context.Context, r *Reading) error {
	var group errgroup.Group
	group.SetLimit(min(cores.Count, 4)) // Each needs memory of its own.
	var anyDiffers atomic.Bool
	for i := range r.found {
		file := &r.found[i]
		if file.OID == "" || file.OID == file.indexOID && !file.changing || file.Filtered || s.reuse(file.OID) {
			continue
		}
		group.Go(func() error {
			before := *file
			if err := s.saveFile(r, file); err != nil {
				return fmt.Errorf("save %s: %w", file.Path, err)
			}
			if *file != before {
				anyDiffers.Store(true)
			}
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if anyDiffers.Load() {
		r.sortFound()
	}
	for _, file := range r.Paused.Files {
		content, err := s.put(bytes.NewReader(r.pausedContent[file.Path]))
		if err != nil {
			return fmt.Errorf("save the paused %s: %w", r.Paused.Name, err)
		}
		s.note(file.OID, content)
	}
	return nil
}

// saveFile stores a file as it is read now. If that may not be as it was read before, it gets its id anew.
func (s *saver) saveFile(r *Reading, file *diskFile) error {
	opened, size, err := r.open(file.Path, file.stamp)
	if err != nil {
		file.noteUnreadable(err)
		return nil
	}
	defer opened.Close()
	source := &countingReader{from: io.LimitReader(opened, size)}
	content, err := s.put(source)
	if source.err != nil {
		file.noteUnreadable(source.err)
		return nil
	}
	if err != nil {
		return err
	}
	file.changing = file.changing || !r.stillHas(file.Path, file.stamp)
	if file.changing || !file.stamp.IsReliableAt(r.started) {
		if file.OID, err = s.idOf(content, source.count, r.idLength); err != nil {
			return err
		}
	}
	s.note(file.OID, content)
	return nil
}

// idOf returns the id that stored content has as a blob.
func (s *saver) idOf(content chunks.Content, size int64, idLength int) (string, error) {
	stored, w := io.Pipe()
	go func() { _ = w.CloseWithError(s.chunks.Copy(w, content)) }()
	return git.BlobID(stored, size, idLength)
}

// countingReader counts what is read, and keeps an error of the source apart from those of the store.
type countingReader struct {
	from  io.Reader
	count int64
	err   error
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	c.count += int64(n)
	if !errors.Is(err, io.EOF) {
		c.err = err
	}
	return n, err
}

// saveBlobs copies blobs from git. It skips those that git lacks.
func (s *saver) saveBlobs(ctx context.Context, g git.Git, oids []string) error {
	oids = slices.DeleteFunc(slices.Clone(oids), func(oid string) bool { return s.contents[oid] != nil || s.reuse(oid) })
	if len(oids) == 0 {
		return nil
	}
	return g.Blobs(ctx, oids, func(i int, blob io.Reader) error {
		content, err := s.put(blob)
		s.note(oids[i], content)
		return err
	})
}

// findPointers returns the LFS pointers among some stored blobs.
func (s *saver) findPointers(oids []string) []lfs.Pointer {
	var pointers []lfs.Pointer
	for _, oid := range oids {
		var blob bytes.Buffer
		if content := s.contents[oid]; len(content) == 1 && s.chunks.Copy(&blob, content) == nil {
			if pointer, isPointer := lfs.Parse(blob.Bytes()); isPointer {
				pointers = append(pointers, pointer)
			}
		}
	}
	return pointers
}

// saveDelta completes a delta with the contents that were stored, and stores it too.
func (s *saver) saveDelta(d *Delta) (chunks.Content, error) {
	d.Contents = s.contents
	data, err := deltaFormat.Encode(*d)
	if err != nil {
		return nil, err
	}
	return s.put(bytes.NewReader(data))
}
