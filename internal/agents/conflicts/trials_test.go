package conflicts

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/git"
)

func TestAFileConflictsOnlyIfItDoesInEveryMerge(t *testing.T) {
	t.Parallel()
	in := func(files ...string) git.Merged { return git.Merged{Conflicts: append([]string{}, files...)} }
	for name, c := range map[string]struct {
		trial trial
		want  []string
	}{
		"a clean merge":          {trial{}, nil},
		"one merge":              {trial{merged: in("a", "b")}, []string{"a", "b"}},
		"partly inherited":       {trial{merged: in("a", "b"), ownWork: []git.Merged{in("b")}}, []string{"b"}},
		"wholly inherited":       {trial{merged: in("a"), ownWork: []git.Merged{{}}}, nil},
		"a folder in the way":    {trial{merged: in("a~"+strings.Repeat("0", 40), "b~1")}, []string{"a", "b~1"}},
		"git names no path":      {trial{merged: in(), overlap: overlap{shared: []string{"s"}}}, []string{"s"}},
		"a folder that is split": {trial{merged: in(), overlap: overlap{shared: []string{"s"}, addedToRemovedFolder: []string{"d/new"}}}, []string{"d/new"}},
	} {
		if got := c.trial.conflicts(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyOurOwnMarkersAreClashes(t *testing.T) {
	t.Parallel()
	id := strings.Repeat("a", 40)
	clash := "<<<<<<< " + id + "\nours\r\n=======\ntheirs\nmore\n>>>>>>> " + id + "\n"
	got := readMarkers("f", "<<<<<<< HEAD\n"+clash+"same\n"+clash)
	want := []Clash{
		{File: "f", Line: 2, A: []string{"ours"}, B: []string{"theirs", "more"}},
		{File: "f", Line: 4, A: []string{"ours"}, B: []string{"theirs", "more"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
