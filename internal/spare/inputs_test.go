package spare

import (
	"path"
	"testing"
)

func TestEveryManifestPatternIsValid(t *testing.T) {
	t.Parallel()
	for _, pattern := range manifests {
		if _, err := path.Match(pattern, ""); err != nil {
			t.Errorf("%s: %v", pattern, err)
		}
	}
}

func TestInputsAreManifestsAndTheFilesThatTheCommandNames(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]bool{
		"package-lock.json": true, "web/pnpm-lock.yaml": true, "yarn.lock": true, "api/packages.lock.json": true,
		"dev-requirements.txt": true, "patches/left-pad.patch": true, "scripts/install.sh": true,
		"README.md": false, "src/clock.js": false, "src/lock.go": false, "scripts/other.sh": false,
	} {
		if got := isInputOf("sh scripts/install.sh", file); got != want {
			t.Errorf("%s: got %t, want %t", file, got, want)
		}
	}
}
