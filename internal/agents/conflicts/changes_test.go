package conflicts

import (
	"slices"
	"testing"
)

func TestOnlyChangesThatMeetNeedAMerge(t *testing.T) {
	t.Parallel()
	renamed := changes{files: []string{"src/d/1", "src/e/1"}, removedFolders: []string{"src/d"}}
	for file, want := range map[string]contact{
		"src/d/1":        {shared: []string{"src/d/1"}},
		"src/e":          {shared: []string{"src/e"}},
		"src/d/new":      {leftBehind: []string{"src/d/new"}},
		"src/d/deep/new": {leftBehind: []string{"src/d/deep/new"}},
		"src/new":        {},
		"src/e/new":      {},
		"src/d.go":       {},
		"src/docs/new":   {},
	} {
		other := changes{files: []string{file}}
		for _, got := range []contact{contactOf(renamed, other), contactOf(other, renamed)} {
			if !slices.Equal(got.shared, want.shared) || !slices.Equal(got.leftBehind, want.leftBehind) {
				t.Errorf("%s: got %+v, want %+v", file, got, want)
			}
		}
	}
}
