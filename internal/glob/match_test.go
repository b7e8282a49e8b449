package glob_test

import (
	"testing"

	"github.com/activework/activework/internal/glob"
)

func TestPatternsCoverPaths(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{"src/**", "src/a/b.go", true},
		{"src", "src/a.go", true},
		{"Docs", "Docs/a.md", true},
		{"src", "srcs/a.go", false},
		{"src/*.go", "src/a/b.go", false},
		{"**/*.{go,md}", "a/b.md", true},
		{"./a.go", "a.go", true},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", true},
		{"app/d/page.tsx", "app/[id]/page.tsx", false},
		{"app/*/page.tsx", "app/[id]/page.tsx", true},
		{"src/a.go", "src/*", false},
		{"src/a.go", "src", false},
	} {
		if got := glob.Matches([]string{c.pattern}, c.path); got != c.want {
			t.Errorf("%s covers %s: got %v", c.pattern, c.path, got)
		}
	}
}
