//go:build unix

package rename

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatNamesItsOwnFolderCannotMove(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, content, link string
		mode                os.FileMode
		stays               bool
	}{
		{name: "wrapper", content: "#!/bin/sh\nexec ROOT/bin/tool", mode: 0o755, stays: true},
		{name: "script about a sibling", content: "#!/bin/sh\nexec ROOT2/bin/tool", mode: 0o755},
		{name: "program", content: "\x7fELF ROOT/main.go", mode: 0o755},
		{name: "log", content: "built ROOT/main.go", mode: 0o644},
		{name: "full link", link: "ROOT/src", stays: true},
		{name: "relative link", link: "src"},
		{name: "link out", link: "/usr"},
	} {
		root := t.TempDir()
		path := filepath.Join(root, c.name)
		var err error
		if c.link != "" {
			err = os.Symlink(strings.ReplaceAll(c.link, "ROOT", root), path)
		} else {
			err = os.WriteFile(path, []byte(strings.ReplaceAll(c.content, "ROOT", root)), c.mode)
		}
		if err != nil {
			t.Fatal(err)
		}
		if found := findUnmovable(t.Context(), root); (found != nil) != c.stays {
			t.Errorf("%s: got %v", c.name, found)
		}
	}
}
