package contents

import (
	"slices"
	"testing"
)

func TestASearchFindsTheOutermostFolderAboveAPath(t *testing.T) {
	t.Parallel()
	search := DisposableFolders(t.TempDir(), []string{"dist"})
	for path, want := range map[string]string{
		"node_modules/a/node_modules/b/index.js": "node_modules",
		"web/dist/node_modules/a":                "web/dist",
		"web/node_modules/":                      "web/node_modules",
		"web/node_modules":                       "",
		"my_node_modules/a":                      "",
		"README.md":                              "",
	} {
		if got := search.OutermostAbove(path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestASearchLooksAtEachFolderOnce(t *testing.T) {
	t.Parallel()
	var asked []string
	search := newFolderSearch(func(folder string) bool {
		asked = append(asked, folder)
		return folder == "a/b"
	})
	for _, path := range []string{"a/b/c/1", "a/b/c/2", "a/d/3"} {
		search.OutermostAbove(path)
	}
	if want := []string{"a", "a/b", "a/d"}; !slices.Equal(asked, want) {
		t.Errorf("asked about %q, want %q", asked, want)
	}
}

func TestOnlyAnUnusedIgnoredFolderOfTheWorkTreeIsDisposable(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ dir, entry, want string }{
		{"", "node_modules/a/node_modules/b", "node_modules"},
		{"", "node_modules/", ""},
		{"", "used/node_modules/a/node_modules/b", "used/node_modules/a/node_modules"},
		{"", "partly/node_modules/a", ""},
		{"node_modules/clone", "node_modules/a", "node_modules"},
		{"node_modules/clone", "build/a", ""},
	} {
		folders := ignoredFolders{
			disposable: DisposableFolders(t.TempDir(), nil),
			dir:        test.dir,
			used:       map[string]bool{"used": true, "used/node_modules": true},
			ignoresAll: map[string]bool{"node_modules": true, "used/node_modules/a/node_modules": true, "partly/node_modules": false},
		}
		if got, err := folders.outermostAbove(t.Context(), test.entry); got != test.want || err != nil {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
}
