package disk_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/sys/disk"
)

// BenchmarkRead shows what Read gains over os.ReadFile on a file like those of git's registry.
func BenchmarkRead(b *testing.B) {
	path := filepath.Join(b.TempDir(), "HEAD")
	if err := os.WriteFile(path, []byte("ref: refs/heads/main\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	for name, read := range map[string]func(string) ([]byte, error){"disk.Read": disk.Read, "os.ReadFile": os.ReadFile} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := read(path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
