package spare

import (
	"path"
	"testing"

	"github.com/activework/activework/internal/sys/git"
)

func TestEveryManifestPatternIsValid(t *testing.T) {
	t.Parallel()
	for _, pattern := range manifests {
		if _, err := path.Match(pattern, ""); err != nil {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func TestInputsAreManifestsAndTheFilesThatTheUserNames(t *testing.T) {
	t.Parallel()
	pool := Pool{Inputs: []string{"schema/**"}}
	for file, want := range map[string]bool{
		"package-lock.json": true, "web/pnpm-lock.yaml": true, "yarn.lock": true, "api/packages.lock.json": true,
		"dev-requirements.txt": true, "patches/left-pad.patch": true, "scripts/install.sh": true,
		"web/.yarn/plugins/a.cjs": true, "native/binding.gyp": true, "schema/api.proto": true,
		"all.sh": false, "README.md": false, "src/clock.js": false, "src/lock.go": false, "scripts/other.sh": false,
	} {
		if got := pool.changesInput([]git.Change{{Path: file}}, `sh "$AW_WORKTREE/scripts/install.sh"`); got != want {
			t.Errorf("%s: got %t, want %t", file, got, want)
		}
	}
}
