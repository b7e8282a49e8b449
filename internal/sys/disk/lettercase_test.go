package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// upperCaseDisk ignores case, provided that all its names are in upper case.
type upperCaseDisk struct{ fs.FS }

func (d upperCaseDisk) Open(name string) (fs.File, error) { return d.FS.Open(strings.ToUpper(name)) }

func TestAPathIsSpeltAsTheDiskHasIt(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	for _, dir := range []string{"CODE/ANOTHER", "CODE/APP"} {
		if err := os.MkdirAll(filepath.Join(root, dir), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for typed, want := range map[string]string{
		"code/App":      "CODE/APP",
		"CODE/APP":      "CODE/APP",
		"code/gone/app": "CODE/gone/app",
		"":              ".",
	} {
		if got := storedPath(upperCaseDisk{os.DirFS(root)}, typed); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestOnMacOSTheWorkingFolderTakesItsCaseFromTheDisk(t *testing.T) {
	t.Parallel()
	root := Real(t.TempDir())
	stored := filepath.Join(root, "Code")
	if err := os.Mkdir(stored, 0o777); err != nil {
		t.Fatal(err)
	}
	typed := filepath.Join(root, "code")
	if runtime.GOOS != "darwin" || !Exists(typed) {
		t.Skip("needs a macOS disk that ignores case")
	}
	if got := RealWithCase(typed); got != stored {
		t.Errorf("got %q, want %q", got, stored)
	}
}
