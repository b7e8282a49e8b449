package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// tallyFile lets a checkpoint see that the store is over its budget, without listing the chunks. Its
// first line is the size after the last collection, and each later line is what one checkpoint has added.
// It is only an estimate, so a failure to write it is ignored.
const tallyFile = "size"

// EstimatedSize returns about how many bytes the chunks take.
func (s Store) EstimatedSize() int64 {
	lines, _ := os.ReadFile(filepath.Join(s.Dir(), tallyFile))
	var total int64
	for line := range strings.FieldsSeq(string(lines)) {
		size, _ := strconv.ParseInt(line, 10, 64)
		total += size
	}
	return total
}

func (s Store) noteSize(size int64) {
	_ = disk.Write(filepath.Join(s.Dir(), tallyFile), fmt.Appendln(nil, size), disk.WriteOptions{Mode: 0o600, Volatile: true})
}

func (s *Series) noteGrowth(added int64) {
	tally, err := os.OpenFile(filepath.Join(s.private, tallyFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	defer tally.Close()
	_, _ = fmt.Fprintln(tally, added)
}

// ExemptSize returns how many bytes the checkpoints take that never go for space.
func (s Store) ExemptSize() (int64, error) {
	all, err := s.AllSeries()
	if err != nil {
		return 0, err
	}
	found, err := s.takeStock(all)
	if err != nil {
		return 0, err
	}
	found.dropUntil(0)
	return found.size, nil
}
