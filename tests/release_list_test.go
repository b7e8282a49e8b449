//go:build unix

package tests

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// releaseData holds what the released builds wrote. Its README.md explains the files.
const releaseData = "testdata/release"

// pinnedRelease is a released build, which every later build is tested against.
type pinnedRelease struct {
	// name is the short id of its commit, and the name of its folder.
	name   string
	commit string
	// unpromised matches the places in its answers that have a promised type, but not a promised value.
	unpromised *regexp.Regexp
}

// pinnedReleases lists the releases, oldest first.
var pinnedReleases = []pinnedRelease{
	{name: "3abb843", commit: "3abb8432ae9e1b5fb34ee52d079497f3fc25159d", unpromised: unpromisedPlaces},
	{name: "179e824", commit: "179e824880e0cb771010018f926c355a456726b8", unpromised: unpromisedPlacesOf179e824},
}

// path returns the path of a file in the release's folder.
func (r pinnedRelease) path(parts ...string) string {
	return filepath.Join(releaseData, r.name, filepath.Join(parts...))
}

// stems lists the files with an extension in one of the release's folders, without that extension.
func (r pinnedRelease) stems(t *testing.T, folder, extension string) []string {
	t.Helper()
	paths, err := filepath.Glob(r.path(folder, "*"+extension))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found nothing in %s: %v", r.path(folder), err)
	}
	var stems []string
	for _, path := range paths {
		stems = append(stems, strings.TrimSuffix(filepath.Base(path), extension))
	}
	return stems
}

// allFixtures lists the fixtures of every release, by the names that loadFixture takes.
func allFixtures(t *testing.T) []string {
	t.Helper()
	var names []string
	for _, release := range pinnedReleases {
		for _, stem := range release.stems(t, "stored", ".txtar") {
			names = append(names, release.name+"/"+stem)
		}
	}
	return names
}

// fixturePath returns the archive of a fixture, whose name is as in "179e824/history".
func fixturePath(name string) string {
	release, stem, _ := strings.Cut(name, "/")
	return filepath.Join(releaseData, release, "stored", stem+".txtar")
}
