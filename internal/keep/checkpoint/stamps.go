package checkpoint

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"os"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
)

// stampsFile remembers the ids of a checkout's files between checkpoints. It is only a cache.
// It is in gob, because parsing JSON would take longer than looking at all the files.
const stampsFile = "stamps-1.gob"

// stampKey stands for a file's path, its stamp and its blob in the index. While
// these stay the same, so does the file's id.
type stampKey uint64

func keyOf(file *diskFile) stampKey {
	data := make([]byte, 0, 256)
	stamp := file.stamp
	for _, number := range [...]uint64{uint64(stamp.Mode), uint64(stamp.Size), stamp.Inode, uint64(stamp.Modified), uint64(stamp.Changed)} {
		data = binary.LittleEndian.AppendUint64(data, number)
	}
	data = append(data, file.indexOID...)
	data = append(data, file.Path...)
	sum := sha256.Sum256(data)
	return stampKey(binary.LittleEndian.Uint64(sum[:]))
}

// content is a file's cached id.
type content struct {
	OID      string
	Filtered bool
}

// knownFiles is the cache. Most files are exactly their blob in the index, so only their key is stored.
type knownFiles struct {
	AsInIndex []uint64
	Others    map[stampKey]content
}

// lookUp gives a file its id, if that is known.
func (k knownFiles) lookUp(file *diskFile) {
	if _, asInIndex := slices.BinarySearch(k.AsInIndex, uint64(file.key)); asInIndex {
		file.OID = file.indexOID
		return
	}
	other := k.Others[file.key]
	file.OID = other.OID
	file.Filtered = other.Filtered
}

// loadStamps returns nothing if the cache cannot be read.
func (s *Series) loadStamps() knownFiles {
	data, err := os.ReadFile(s.file(stampsFile))
	if err != nil || s.ID == "" {
		return knownFiles{}
	}
	var known knownFiles
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&known); err != nil {
		return knownFiles{}
	}
	return known
}

// saveStamps updates the cache, if that would save some reading. A failure only costs time.
func (s *Series) saveStamps(present *Reading) {
	if !present.hasNewIDs {
		return
	}
	known := knownFiles{Others: map[stampKey]content{}}
	for _, file := range present.found {
		switch {
		case file.OID == "" || file.changing || !file.stamp.IsReliableAt(present.started):
		case file.OID == file.indexOID && !file.Filtered:
			known.AsInIndex = append(known.AsInIndex, uint64(file.key))
		default:
			known.Others[file.key] = content{OID: file.OID, Filtered: file.Filtered}
		}
	}
	slices.Sort(known.AsInIndex)
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(known) == nil {
		_ = disk.Write(s.file(stampsFile), data.Bytes(), disk.WriteOptions{Mode: 0o600, Volatile: true})
	}
}
