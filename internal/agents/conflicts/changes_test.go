package conflicts

import (
	"slices"
	"testing"
)

func TestOnlyChangesThatMeetNeedAMerge(t *testing.T) {
	t.Parallel()
	renamed := changes{files: []string{"src/d/1", "src/e/1"}, removedFolders: []string{"src/d"}}
	for file, want := range map[string]overlap{
		"src/d/1":        {shared: []string{"src/d/1"}},
		"src/e":          {shared: []string{"src/e"}},
		"src/d/new":      {addedToRemovedFolder: []string{"src/d/new"}},
		"src/d/deep/new": {addedToRemovedFolder: []string{"src/d/deep/new"}},
		"src/new":        {},
		"src/e/new":      {},
		"src/d.go":       {},
		"src/docs/new":   {},
	} {
		other := changes{files: []string{file}}
		for _, got := range []overlap{overlapOf(renamed, other), overlapOf(other, renamed)} {
			if !slices.Equal(got.shared, want.shared) || !slices.Equal(got.addedToRemovedFolder, want.addedToRemovedFolder) {
				t.Errorf("%s: got %+v, want %+v", file, got, want)
			}
		}
	}
}
