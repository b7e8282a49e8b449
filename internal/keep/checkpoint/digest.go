package checkpoint

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"

	"github.com/activework/activework/internal/sys/git"
)

// digest returns a hash that is equal for two readings exactly if their states are equal,
// apart from the bytes of ignored files.
func (r *Reading) digest() string {
	if r.stateDigest != "" {
		return r.stateDigest
	}
	d := newDigester()
	d.add(0, []bool{r.Detached}, r.Head, r.Branch, r.Tip, r.indexDigest, fmt.Sprint(r.Paused))
	for _, file := range r.Files {
		d.add(uint32(file.Mode), []bool{file.Filtered}, "file", string(file.Path), file.OID)
	}
	for _, file := range r.Ignored {
		d.add(0, nil, "ignored", string(file.Path))
	}
	for _, folder := range r.Folders {
		d.add(uint32(folder.Mode), nil, "folder", string(folder.Path))
	}
	r.stateDigest = d.sum()
	return r.stateDigest
}

func digestOfIndex(index []git.IndexEntry) string {
	d := newDigester()
	for _, entry := range index {
		d.add(uint32(entry.Stage), []bool{entry.IntentToAdd, entry.AssumeUnchanged, entry.SkipWorktree}, entry.Path, entry.Mode, entry.OID)
	}
	return d.sum()
}

// digester hashes a list of items.
type digester struct {
	hash hash.Hash
	out  *bufio.Writer
}

func newDigester() digester {
	sum := sha256.New()
	return digester{hash: sum, out: bufio.NewWriterSize(sum, 1<<14)}
}

func (d digester) add(number uint32, flags []bool, texts ...string) {
	for _, flag := range flags {
		number <<= 1
		if flag {
			number |= 1
		}
	}
	_, _ = d.out.Write(binary.BigEndian.AppendUint32(d.out.AvailableBuffer(), number))
	for _, text := range texts {
		_, _ = d.out.WriteString(text)
		_ = d.out.WriteByte(0)
	}
}

func (d digester) sum() string {
	_ = d.out.Flush()
	return hex.EncodeToString(d.hash.Sum(nil))
}
