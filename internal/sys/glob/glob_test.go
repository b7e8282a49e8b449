package glob_test

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/activework/activework/internal/sys/glob"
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

		// A word in brackets is a name.
		{"app/[id]/**", "app/[id]/page.tsx", true}, {"app/[id]/**", "app/*/page.tsx", true}, {"app/[...slug]", "**/*.tsx", true},
		{"app/[team]/**", "app/[user]/**", false}, {"app/[user]/**", "app/u/**", false}, {"[x]/**", "[y]/**", false},
		{"[id].tsx", "[slug].tsx", false}, {"[...slug]/**", "[[...slug]]/**", false}, {"[[lang]]/**", "[lang]/**", false},
		{"[id=integer]/**", "[id=uuid]/**", false}, {"foo-[team]/**", "foo-[user]/**", false}, {"@[team]/**", "@[user]/**", false},
		{"[team-slug]/**", "[user-slug]/**", false}, {"[a]-[b]/**", "[a]-[c]/**", false}, {"(shop)/**", "(auth)/**", false},

		// Other brackets are a class too.
		{"*.[ch]", "*.[hm]", true}, {"*.[ch]", "a.c", true}, {"[0-9].txt", "[0-5].txt", true}, {"a[0-9].go", "*-*.go", false},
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

func overlap(a, b string) bool {
	_, _, found := glob.Overlap([]string{a}, []string{b})
	return found
}

func TestPatternsTooIntricateToCompareOverlap(t *testing.T) {
	t.Parallel()
	stem := strings.Repeat("{a}", 40_000)
	if !overlap(stem+"c.x", stem+"d.y") {
		t.Error("they were compared to the end")
	}
}

func TestTooManyExpansionsCoverTheirFolder(t *testing.T) {
	t.Parallel()
	many := "src/" + strings.Repeat("{a,b}", 20) + "{/c,/d}.go"
	if !overlap(many, "src/"+strings.Repeat("a", 20)+"/c.go") {
		t.Error("a path that it names does not overlap")
	}
	if overlap(many, "docs/a.md") {
		t.Error("another folder overlaps")
	}
}

func TestLongListsOfPathsAreComparedInFull(t *testing.T) {
	t.Parallel()
	var as, bs []string
	for i := range 1000 {
		as = append(as, fmt.Sprintf("services/api/internal/handler/a%d.go", i))
		bs = append(bs, fmt.Sprintf("services/api/internal/handler/b%d.go", i))
	}
	if a, b, found := glob.Overlap(as, bs); found {
		t.Errorf("%s overlaps %s", a, b)
	}
}

// Our patterns and doublestar's mean the same, but for backslashes, "." and ".."
// segments, words in brackets, and classes that hold syntax or match a slash.
var (
	plainPath    = regexp.MustCompile(`^[\w./]+$`)
	plainPattern = regexp.MustCompile(`^(?:[\w/*?{},]|\.\w|\[(?:\d|\w-\w)\])+$`)
)

func FuzzPatternsThatMatchOnePathOverlap(f *testing.F) {
	f.Add("src/**", "**/*.go", "src/a.go")
	f.Add("{a,{b,c}/d}.md", "?/[a-d].*", "c/d.md")
	f.Add("a*b*", "*a*c", "abac")
	f.Add("}{a,b", "[", "a")
	f.Add(`..\[]`, "\xff{,}/", "")
	f.Fuzz(func(t *testing.T, a, b, file string) {
		glob.Split(a)
		found := overlap(a, b)
		if !plainPath.MatchString(file) || path.Clean("/"+file) != "/"+file {
			return
		}
		matches := func(pattern string) bool {
			if len(pattern) > 40 || !plainPattern.MatchString(pattern) {
				return false
			}
			return doublestar.ValidatePattern(pattern) && doublestar.MatchUnvalidated(pattern, file)
		}
		if matches(a) && matches(b) && !found {
			t.Errorf("%q and %q both match %q, but do not overlap", a, b, file)
		}
	})
}
