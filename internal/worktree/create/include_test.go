package create

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/activework/activework/internal/sys/git"
)

func TestWhichSelectedFilesAreSkipped(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	marks := fstest.MapFS{".venv/pyvenv.cfg": {}, "tools/py/conda-meta/history": {}, "pyvenv.cfg": {}}
	if err := os.CopyFS(root, marks); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		patterns, file string
		notIgnored     bool
		skipped, why   string
	}{
		{patterns: ".env", file: ".env"},
		{patterns: ".env", file: "api/.env"},
		{patterns: ".env", file: ".env", notIgnored: true, skipped: ".env", why: "does not ignore"},
		{patterns: ".env", file: "web/node_modules/a/.env", skipped: "web/node_modules/", why: "dependency"},
		{patterns: "**/*\n# node_modules\n!node_modules", file: "node_modules/a", skipped: "node_modules/", why: "dependency"},
		{patterns: "web/node_modules/", file: "web/node_modules/a"},
		{patterns: "node_*/", file: "node_modules/a"},
		{patterns: ".venv/", file: ".venv/pyvenv.cfg", skipped: ".venv/", why: "venv"},
		{patterns: ".venv/bin/", file: ".venv/bin/python", skipped: ".venv/", why: "venv"},
		{patterns: "tools/", file: "tools/py/bin/python", skipped: "tools/py/", why: "venv"},
	} {
		skipped, why := newIncludeRules(root, nil, test.patterns).reasonToSkip(git.UntrackedFile{Path: test.file, Ignored: !test.notIgnored})
		if skipped != test.skipped || !strings.Contains(why, test.why) || (why == "") != (test.why == "") {
			t.Errorf("%+v: got %q, %q", test, skipped, why)
		}
	}
}
