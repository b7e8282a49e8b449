package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestContainsFindsTextAcrossTheEndOfAChunk(t *testing.T) {
	t.Parallel()
	const text = "needle"
	path := filepath.Join(t.TempDir(), "binary")
	for offset := searchChunk - len(text); offset <= searchChunk; offset++ {
		if err := os.WriteFile(path, append(make([]byte, offset), text...), 0o666); err != nil {
			t.Fatal(err)
		}
		for sought, want := range map[string]bool{text: true, text + "s": false} {
			if got, err := Contains(path, sought); got != want || err != nil {
				t.Errorf("%q at %d: got %t, and error %v", sought, offset, got, err)
			}
		}
	}
}
