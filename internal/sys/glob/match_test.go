package glob_test

import (
	"testing"

	"github.com/activework/activework/internal/sys/glob"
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
		{"app/[id]/**", "app/[id]/edit/page.tsx", true},
		{"app/[id]/**", "app/i/page.tsx", false},
		{"app/[id]/**", "app/[slug]/page.tsx", false},
		{"**/[id].tsx", "pages/posts/[id].tsx", true},
		{"pages/[id].*", "pages/[id].tsx", true},
		{"pages/[id]*", "pages/[id].test.tsx", true},
		{"app/*/[userId]", "app/a/[userId]/page.tsx", true},
		{"app/*/[[...slug]]", "app/a/[[...slug]]/page.tsx", true},
		{"app/[...slug]/*.tsx", "app/[...slug]/page.tsx", true},
		{"routes/[[lang]]/[id=integer]/**", "routes/[[lang]]/[id=integer]/+page.svelte", true},
		{"app/(shop)/@modal/(.)[id]/**", "app/(shop)/@modal/(.)[id]/page.tsx", true},
		{"app/{[a],foo-[id]}/**", "app/foo-[id]/page.tsx", true},
		{"api/v[version]/*.[ch]", "api/v[version]/a.c", true},
		{"photos/[2024]/**", "photos/[2024]/a.png", true},
		{"*.[ch]", "a.c", true},
		{"*.[ch]", "a.o", false},
		{"main.[ch]", "main.h", true},
		{"file[0-9].txt", "file7.txt", true},
		{"file[ab].txt", "fileb.txt", true},
		{"[Mm]akefile", "makefile", true},
		{"[Aa][Bb].txt", "aB.txt", true},
		{"src/[ab]*.go", "src/bar.go", true},
		{"src/[a-m]/**", "src/c/x.go", true},
		{"log-[12].txt", "log-1.txt", true},
		{"src/[!_].go", "src/a.go", true},
		{"src/a.go", "src/*", false},
		{"src/a.go", "src", false},
	} {
		if got := glob.Matches([]string{c.pattern}, c.path); got != c.want {
			t.Errorf("%s covers %s: got %v", c.pattern, c.path, got)
		}
	}
}
