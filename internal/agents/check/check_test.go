package check

import (
	"testing"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/view"
)

func TestWhoseFilesCoverAPath(t *testing.T) {
	t.Parallel()
	claimOn := func(id, files string) *view.Claim {
		return &view.Claim{Claim: claimfile.Claim{ID: id, Files: []string{files}}}
	}
	mine := claimOn("mine", "src/mine/**")
	v := &view.View{Claims: []*view.Claim{claimOn("source", "src/**"), mine}}
	v.Shared.Others = []*view.Claim{claimOn("elsewhere", "docs/**")}
	for path, want := range map[string]string{"src/a.go": "source", "docs/a.md": "elsewhere", "src/mine/a.go": "", "README": ""} {
		got := ""
		if holder := HolderOf(v, []*view.Claim{mine}, path); holder != nil {
			got = holder.ID
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
