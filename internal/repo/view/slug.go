package view

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"
	"time"
)

// Slug returns a name for the worktree's services, such as a database. It comes from the worktree's git directory,
// which no other worktree on the machine has and which a rename leaves alone. The time of creation sets it apart from
// an earlier worktree of the same name.
func (t *Tree) Slug() string {
	label := filepath.Base(t.Admin)
	if t.Main {
		label = filepath.Base(t.Path)
	}
	return slug(label, t.Admin+"\x00"+t.Record().Created.UTC().Format(time.RFC3339Nano))
}

// The length of a slug, and of the hash at its end.
const (
	maxSlug  = 48
	slugHash = 10
)

// slug joins what is usable of a label to a hash of an identity.
func slug(label, identity string) string {
	words := strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if len(words) == 0 || words[0][0] <= '9' {
		words = append([]string{"w"}, words...)
	}
	start := strings.Join(words, "_")
	start = start[:min(len(start), maxSlug-slugHash-1)]
	hash := sha256.Sum256([]byte(identity))
	return strings.TrimSuffix(start, "_") + "_" + hex.EncodeToString(hash[:])[:slugHash]
}
