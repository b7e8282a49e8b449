package workspace

import (
	"testing"
)

func TestWhichNameWasMeant(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		".activework.yaml":  "",
		"active-work.yaml":  "",
		".worktreeinclude":  "",
		"aw.json":           "",
		"README.md":         "",
		".activework.yml":   ".activework.yaml",
		"activework.toml":   ".activework.yaml",
		".aw.yaml":          ".activework.yaml",
		"active_work.yaml":  "active-work.yaml",
		".worktree-include": ".worktreeinclude",
	} {
		if got := meantName(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
