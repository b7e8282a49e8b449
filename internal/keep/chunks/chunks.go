// Package chunks stores bytes in a folder, outside git.
//
// Content is cut into chunks at places that depend on the content, so a small change to a large
// file adds only a chunk or two. Each chunk is compressed, and named after its SHA-256.
//
// Start reading at Store.Put and Store.Copy.
package chunks

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/restic/chunker"

	"github.com/activework/activework/internal/sys/disk"
)

// These decide where content is cut. Content that was cut by other values shares no chunks with it.
const (
	polynomial  = chunker.Pol(0x3DA3358B4DC173)
	averageBits = 15
	minSize     = 32 << 10
	maxSize     = 256 << 10
)

// ID names a chunk.
type ID string

func idOf(data []byte) ID {
	sum := sha256.Sum256(data)
	return ID(hex.EncodeToString(sum[:]))
}

// Content lists the chunks of one file, in order.
type Content []ID

// ErrDamaged means that a chunk is missing, or does not have the bytes that its name stands for.
var ErrDamaged = errors.New("its saved copy is damaged")

// Store is a folder of chunks. Any number of processes may add to it at once.
type Store struct{ Dir string }

func (s Store) pathOf(id ID) string {
	name := filepath.Base(string(id))
	return filepath.Join(s.Dir, name[:min(2, len(name))], name)
}

// decoder has constant and valid options, so making it cannot fail.
var decoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(4*maxSize))
	return d
})

// workbench is the memory that one call of Put needs.
type workbench struct {
	input, chunk []byte
	encoder      *zstd.Encoder
}

var workbenches = sync.Pool{New: func() any {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), // These are valid too.
		zstd.WithWindowSize(maxSize), zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false))
	return &workbench{input: make([]byte, minSize), encoder: encoder}
}}

// Put stores all that r gives. Added is the number of bytes by which the store has grown.
// A chunk that is there already is compared, and replaced if it is damaged.
func (s Store) Put(r io.Reader) (content Content, added int64, err error) {
	memory := workbenches.Get().(*workbench)
	defer workbenches.Put(memory)
	cutter := chunker.New(r, polynomial,
		chunker.WithBuffer(memory.input), chunker.WithBoundaries(minSize, maxSize), chunker.WithAverageBits(averageBits))
	content = Content{}
	for {
		chunk, err := cutter.Next(memory.chunk)
		if errors.Is(err, io.EOF) {
			return content, added, nil
		}
		if err != nil {
			return nil, added, err
		}
		memory.chunk = chunk.Data
		id := idOf(chunk.Data)
		content = append(content, id)
		if stored, err := s.decompress(id); err == nil && bytes.Equal(stored, chunk.Data) {
			continue
		}
		compressed := memory.encoder.EncodeAll(chunk.Data, nil)
		if err := s.write(id, compressed); err != nil {
			return nil, added, err
		}
		added += int64(len(compressed))
	}
}

func (s Store) write(id ID, compressed []byte) error {
	path := s.pathOf(id)
	for _, dir := range []string{s.Dir, filepath.Dir(path)} {
		if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return disk.Write(path, compressed, disk.WriteOptions{Mode: 0o600, Volatile: true})
}

func (s Store) decompress(id ID) ([]byte, error) {
	compressed, err := disk.ReadRegular(s.pathOf(id))
	if disk.Absent(err) {
		return nil, fmt.Errorf("%w: the chunk %.12s is missing", ErrDamaged, id)
	}
	if err != nil {
		return nil, err
	}
	data, err := decoder().DecodeAll(compressed, nil)
	if err != nil {
		return nil, fmt.Errorf("%w: the chunk %.12s does not decompress", ErrDamaged, id)
	}
	return data, nil
}

// Copy writes content to w. It checks each chunk first, so it never writes a wrong byte.
func (s Store) Copy(w io.Writer, content Content) error {
	for _, id := range content {
		data, err := s.decompress(id)
		if err != nil {
			return err
		}
		if idOf(data) != id {
			return fmt.Errorf("%w: the chunk %.12s has other bytes", ErrDamaged, id)
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// Verify reads content, and returns ErrDamaged if it is not whole.
func (s Store) Verify(content Content) error { return s.Copy(io.Discard, content) }

// Has reports whether all the chunks exist. It reads none of them.
func (s Store) Has(content Content) bool {
	for _, id := range content {
		if info, err := os.Stat(s.pathOf(id)); err != nil || info.Size() == 0 { // A power cut can leave a new file empty.
			return false
		}
	}
	return true
}

// Sizes returns the size of each chunk on disk.
func (s Store) Sizes() (map[ID]int64, error) {
	sizes := map[ID]int64{}
	err := s.eachFile(func(path string, size int64) error {
		sizes[ID(filepath.Base(path))] = size
		return nil
	})
	return sizes, err
}

// Collect deletes the chunks that are not needed, and what a killed Put has left. No Put may run meanwhile.
func (s Store) Collect(needed func(ID) bool) (freed int64, err error) {
	err = s.eachFile(func(path string, size int64) error {
		if needed(ID(filepath.Base(path))) {
			return nil
		}
		freed += size
		err := disk.Remove(path)
		_ = os.Remove(filepath.Dir(path)) // This fails unless it was the folder's last chunk.
		return err
	})
	return freed, err
}

func (s Store) eachFile(visit func(path string, size int64) error) error {
	return filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil && !entry.IsDir() {
			info, err = entry.Info()
		}
		switch {
		case disk.Absent(err):
			return nil
		case info == nil:
			return err
		}
		return visit(path, info.Size())
	})
}
