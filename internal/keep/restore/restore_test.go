package restore

import (
	"slices"
	"testing"
	"time"

	"github.com/activework/activework/internal/keep/rescue"
)

func TestARescueWinsUnlessAFolderWasDeletedLater(t *testing.T) {
	t.Parallel()
	now := time.Now()
	rescues := []*rescue.Entry{{Manifest: rescue.Manifest{At: now}}}
	for name, c := range map[string]struct {
		history rescue.Manifest
		want    bool
	}{
		"later history":          {rescue.Manifest{At: now.Add(time.Hour)}, true},
		"folder deleted earlier": {rescue.Manifest{At: now.Add(-time.Hour), Missing: true}, true},
		"folder deleted later":   {rescue.Manifest{At: now.Add(time.Hour), Missing: true}, false},
	} {
		if got := comesFromRescue(rescues, []*rescue.History{{Manifest: c.history}}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
	if !comesFromRescue(rescues, nil) || comesFromRescue(nil, nil) {
		t.Error("without history, only the rescues must count")
	}
}

func TestWhichRescuesComeBackTogether(t *testing.T) {
	t.Parallel()
	all := []*rescue.Entry{
		{Manifest: rescue.Manifest{ID: "late files", Kind: rescue.Files, After: "tree"}},
		{Manifest: rescue.Manifest{ID: "early files", Kind: rescue.Files, After: "tree"}},
		{Manifest: rescue.Manifest{ID: "tree", Kind: rescue.Worktree}},
		{Manifest: rescue.Manifest{ID: "old files", Kind: rescue.Files, After: "old tree"}},
		{Manifest: rescue.Manifest{ID: "old tree", Kind: rescue.Worktree}},
	}
	for _, c := range []struct {
		rescues        []*rescue.Entry
		worktreeExists bool
		want           []string
	}{
		{all, false, []string{"late files", "early files", "tree"}},
		{all, true, []string{"late files", "early files"}},
		{all[2:], false, []string{"tree"}},
	} {
		var got []string
		for _, entry := range belongingWith(c.rescues[0], c.rescues, c.worktreeExists) {
			got = append(got, entry.ID)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestAHistoryComesBackUnderAValidName(t *testing.T) {
	t.Parallel()
	for want, manifest := range map[string]rescue.Manifest{
		"name":     {Name: "name", Branch: "branch"},
		"branch":   {Name: "/some/folder", Branch: "branch"},
		"folder":   {Name: "/some/folder"},
		"restored": {Name: "/some/odd folder"},
	} {
		if got := nameFor(&rescue.History{Manifest: manifest}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
