package create

import (
	"slices"
	"testing"

	"github.com/activework/activework/internal/sys/git"
)

func TestAFileOverlapsWithItselfAndWithAFolderOfItsName(t *testing.T) {
	t.Parallel()
	changes := []git.Change{{Path: "same"}, {Path: "folder/deep/new"}, {Path: "file"}}
	apart, overlapping := splitByOverlap([]string{"same", "same2", "folder/deep", "folder/other", "file/inside"}, changes)
	if !slices.Equal(apart, []string{"same2", "folder/other"}) || !slices.Equal(overlapping, []string{"same", "folder/deep", "file/inside"}) {
		t.Errorf("got %q and %q", apart, overlapping)
	}
}
