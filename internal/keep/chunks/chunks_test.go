package chunks

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

func randomBytes(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func put(t *testing.T, store Store, data []byte) (Content, int64) {
	t.Helper()
	content, added, err := store.Put(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	var got bytes.Buffer
	if err := store.Copy(&got, content); err != nil || !bytes.Equal(got.Bytes(), data) {
		t.Fatalf("%d bytes came back as %d others: %v", len(data), got.Len(), err)
	}
	return content, added
}

func TestContentOfAnySizeComesBack(t *testing.T) {
	t.Parallel()
	store := Store{Dir: t.TempDir()}
	for _, size := range []int{0, 1, minSize, minSize + 1, maxSize, 3*maxSize + 1} {
		put(t, store, randomBytes(size))
		put(t, store, make([]byte, size))
	}
}

func TestAnInsertionAddsLittle(t *testing.T) {
	t.Parallel()
	store := Store{Dir: t.TempDir()}
	data := randomBytes(4 << 20)
	put(t, store, data)
	if _, added := put(t, store, slices.Insert(data, 1<<20, 'x')); added == 0 || added > 2*maxSize {
		t.Errorf("one more byte added %d", added)
	}
}

func TestDamageGivesNoBytesAndIsMendedByTheNextPut(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":     func([]byte) []byte { return nil },
		"cut short":   func(stored []byte) []byte { return stored[:len(stored)/2] },
		"one bit off": func(stored []byte) []byte { stored[len(stored)/2] ^= 1; return stored },
	} {
		store := Store{Dir: t.TempDir()}
		content, _ := put(t, store, randomBytes(1000))
		path := store.pathOf(content[0])
		stored, err := os.ReadFile(path)
		if err := errors.Join(err, os.WriteFile(path, damage(stored), 0o600)); err != nil {
			t.Fatal(err)
		}
		var got bytes.Buffer
		if err := store.Copy(&got, content); !errors.Is(err, ErrDamaged) || got.Len() > 0 {
			t.Errorf("%s: got %d bytes, and the error %v", name, got.Len(), err)
		}
		put(t, store, randomBytes(1000))
	}
}
