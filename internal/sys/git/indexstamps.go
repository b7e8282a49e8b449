package git

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/sys/disk"
)

// IndexStamps are the times and sizes that the files had when git last compared them with the index.
type IndexStamps struct {
	// entries has, for each path, the start of its entry in the index file: its stamp, and then its id.
	entries map[string][]byte
	written int64
}

// The places of the fields in an entry, from gitformat-index(5).
const changedAt, modifiedAt, inodeAt, sizeAt, idAt = 0, 8, 20, 36, 40

// ReadIndexStamps reads an index that PlainIndex can read. For any other, the result vouches for no file.
func ReadIndexStamps(gitDir string, oidLength int) IndexStamps {
	file, err := os.Open(filepath.Join(gitDir, "index"))
	if err != nil {
		return IndexStamps{}
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return IndexStamps{}
	}
	raw := make([]byte, info.Size())
	_, err = io.ReadFull(file, raw)
	entries, isPlain := parseIndex(raw, oidLength, outlineOnly)
	if err != nil || !isPlain {
		return IndexStamps{}
	}
	const header, flagsSize = 12, 2
	stamps := IndexStamps{entries: make(map[string][]byte, len(entries)), written: info.ModTime().UnixNano()}
	at, size := header, idAt+oidLength/2
	for _, entry := range entries {
		stamps.entries[entry.Path] = raw[at : at+size]
		at += (size + flagsSize + len(entry.Path) + 8) &^ 7
	}
	return stamps
}

// Vouches reports whether the index's entry for a path has this id, and was made from a file with this very stamp.
func (s IndexStamps) Vouches(path, oid string, stamp disk.Stamp) bool {
	entry := s.entries[path]
	// A file that changed as the index was written may have changed again unseen. Git marks some of those with the size 0.
	if entry == nil || stamp.Changed >= s.written || stamp.Size == 0 {
		return false
	}
	number := func(at int) uint32 { return binary.BigEndian.Uint32(entry[at:]) }
	moment := func(at int) int64 { return int64(number(at))*int64(time.Second) + int64(number(at+4)) }
	id, err := hex.DecodeString(oid)
	return err == nil && bytes.Equal(entry[idAt:], id) &&
		moment(changedAt) == stamp.Changed && moment(modifiedAt) == stamp.Modified &&
		number(inodeAt) == uint32(stamp.Inode) && int64(number(sizeAt)) == stamp.Size
}
