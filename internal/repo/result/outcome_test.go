package result_test

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/activework/activework/internal/repo/result"
)

func TestOnlyTheNewestRescueOfANameIsOfferedByThatName(t *testing.T) {
	t.Parallel()
	outcome := result.Outcome{Rescued: []result.Rescued{{Name: "w", ID: "older"}, {Name: "w", ID: "newer"}}}
	if got := outcome.RestoreHint(0).Name; got != "older" {
		t.Errorf("the older one is offered as %q", got)
	}
	if got := outcome.RestoreHint(1).Name; got != "w" {
		t.Errorf("the newer one is offered as %q", got)
	}
}

func TestADryRunSaysWhatWouldHappenAndOffersNoRestore(t *testing.T) {
	t.Parallel()
	outcome := result.Outcome{
		Removed: []result.Removed{{Path: filepath.Join("/app", "w")}},
		Rescued: []result.Rescued{{Name: "w", Saved: []string{"1 file"}}},
	}
	want := []result.Line{{Text: "Would remove worktree w"}, {Text: "Would rescue from w: 1 file"}}
	if got := outcome.Describe(filepath.Clean("/app"), true); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
