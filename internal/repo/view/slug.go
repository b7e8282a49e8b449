package view

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"
	"time"

	"github.com/activework/activework/internal/repo/state"
)

// Slug returns a name for the worktree's services, such as a database. It comes from the worktree's first git
// directory, which no other worktree on the machine has and which a rename leaves alone. The time of creation sets it
// apart from an earlier worktree of the same name.
func (t *Tree) Slug() string {
	seed := t.SlugSeed()
	label := seed.AdminName
	if t.Main {
		label = filepath.Base(t.Path)
	}
	firstAdmin := filepath.Join(filepath.Dir(t.Admin), seed.AdminName)
	return slug(label, firstAdmin+"\x00"+seed.Created.UTC().Format(time.RFC3339Nano))
}

// SlugSeed returns what the slug is made from. A removal saves it, so that a restore can give the same slug back.
func (t *Tree) SlugSeed() state.SlugSeed {
	record := t.Record()
	if record.SlugSeed.AdminName != "" {
		return record.SlugSeed
	}
	return state.SlugSeed{AdminName: filepath.Base(t.Admin), Created: record.Created}
}

const (
	maxSlugLength  = 48
	slugHashLength = 10
)

// slug returns a name such as fix_login_0a1b2c3d4e: the words of a label, and then a hash of an identity. The name
// starts with a letter, and has only lowercase letters, digits and underscores.
func slug(label, identity string) string {
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && !isASCIIDigit(r) }
	words := strings.FieldsFunc(strings.ToLower(label), isSeparator)
	if len(words) == 0 || isASCIIDigit(rune(words[0][0])) {
		words = append([]string{"w"}, words...)
	}
	const maxPrefixLength = maxSlugLength - len("_") - slugHashLength
	prefix := strings.Join(words, "_")
	prefix = prefix[:min(len(prefix), maxPrefixLength)]
	prefix = strings.TrimSuffix(prefix, "_")
	hash := sha256.Sum256([]byte(identity))
	return prefix + "_" + hex.EncodeToString(hash[:])[:slugHashLength]
}

func isASCIIDigit(r rune) bool { return '0' <= r && r <= '9' }
