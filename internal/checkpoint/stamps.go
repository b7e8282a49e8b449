package checkpoint

import (
	"bytes"
	"encoding/gob"
	"os"

	"github.com/activework/activework/internal/disk"
)

// stampsFile remembers the ids of a checkout's files between checkpoints. It is
// only a cache, and in gob because JSON would take longer to read than the files' stamps.
const stampsFile = "stamps-1.gob"

// loadStamps returns nothing if the cache cannot be read.
func (s *Series) loadStamps() map[Path]stamped {
	data, err := os.ReadFile(s.file(stampsFile))
	if err != nil || s.ID == "" {
		return nil
	}
	var stamps map[Path]stamped
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&stamps); err != nil {
		return nil
	}
	return stamps
}

// saveStamps updates the cache, if it would spare some reading. A failure only costs time.
func (s *Series) saveStamps(before, now map[Path]stamped) {
	settled := make(map[Path]stamped, len(now))
	learnt := false
	for path, file := range now {
		if file.Settled {
			settled[path] = file
			learnt = learnt || before[path] != file
		}
	}
	var data bytes.Buffer
	if learnt && gob.NewEncoder(&data).Encode(settled) == nil {
		_ = disk.Write(s.file(stampsFile), data.Bytes(), disk.WriteOptions{Mode: 0o600, Volatile: true})
	}
}
