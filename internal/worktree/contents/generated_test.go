package contents_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/worktree/contents"
)

func TestAFolderWithACommonNameIsDisposableOnlyWithASignOfItsTool(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		folder, file string
		patterns     []string
		want         bool
	}{
		{folder: "node_modules", want: true},
		{folder: "web/node_modules/", want: true},
		{folder: "app/__pycache__", want: true},
		{folder: "target"},
		{folder: "venv"},
		{folder: ".venv"},
		{folder: ".tox"},
		{folder: ".nox"},
		{folder: ".next", file: "package.json"},
		{folder: ".turbo"},
		{folder: "home/.gradle", file: "home/.gradle/gradle.properties"},
		{folder: "target", file: "Cargo.toml", want: true},
		{folder: "api/target/", file: "api/pom.xml", want: true},
		{folder: "a/b/target", file: "a/b/target/CACHEDIR.TAG", want: true},
		{folder: "venv", file: "venv/pyvenv.cfg", want: true},
		{folder: ".gradle", file: "settings.gradle.kts", want: true},
		{folder: ".next", file: ".next/BUILD_ID", want: true},

		// A sign counts only in its place, for its own tool's folder, and as a file.
		{folder: "data/target", file: "Cargo.toml"},
		{folder: "target", file: "target/pom.xml"},
		{folder: "target", file: "target/pyvenv.cfg"},
		{folder: "venv", file: "pom.xml"},
		{folder: "target", file: "pom.xml/notes"},
		{folder: "data", file: "data/CACHEDIR.TAG"},

		{folder: "data/target", patterns: []string{"target"}, want: true},
		{folder: "web/dist", patterns: []string{"/web/dist/"}, want: true},
		{folder: "api/dist", patterns: []string{"web/dist"}},
	} {
		root := t.TempDir()
		if test.file != "" {
			file := filepath.Join(root, test.file)
			if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, nil, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got := contents.IsDisposable(root, test.folder, test.patterns); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
