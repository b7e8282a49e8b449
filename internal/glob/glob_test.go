package glob_test

import (
	"slices"
	"testing"

	"github.com/activework/activework/internal/glob"
)

func TestPatternsOverlapWhenSomePathMatchesBoth(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"src/**", "src/quota/a.go", true}, {"src/*.go", "src/a*", true}, {"**/*.go", "src/**", true},
		{"./src/a.go", "src//a.go", true}, {"src", "src/a.go", true}, {"Docs/", "**/*.md", true},
		{"src/quota", "src/**/*.go", true}, {"*.{go,md}", "README.md", true}, {"a[0-9].go", "a5.go", true},
		{`src\a.go`, "src/a.go", true}, {"app/[id]/page.tsx", "app/[id]/page.tsx", true}, {".", "a.go", true},
		{"src/*.go", "src/*.md", false}, {"src/a/**", "src/ab/**", false}, {"src/*", "docs/*", false},
		{"*.go", "src/a.go", false}, {"Makefile", "**/*.go", false}, {"a[0-9].go", "ax.go", false},
		{"docs/a.md", "**/*.go", false},
	} {
		for _, pair := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			if _, _, got := glob.Overlap(pair[:1], pair[1:]); got != c.want {
				t.Errorf("%q overlap: %t, want %t", pair, got, c.want)
			}
		}
	}
}

func TestSplitKeepsBracesTogether(t *testing.T) {
	t.Parallel()
	if got := glob.Split("a/*.{go,md}, b,,"); !slices.Equal(got, []string{"a/*.{go,md}", "b"}) {
		t.Errorf("got %q", got)
	}
}
