package spec

import (
	"strings"
	"testing"
)

func TestTargetsKeepTheBracketsOfRouteFolders(t *testing.T) {
	t.Parallel()
	for item, want := range map[string]string{
		"[id].tsx":                "[id].tsx",
		"[[lang]]/**":             "[[lang]]/**",
		"[app/[id]/**, app/[id]]": "app/[id]/** app/[id]",
		"(shop)/cart, app/(auth)": "(shop)/cart app/(auth)",
		"the parser (src/a.go)":   "src/a.go",
	} {
		if got := strings.Join(pathsIn(item), " "); got != want {
			t.Errorf("%s: got %s, want %s", item, got, want)
		}
	}
}
