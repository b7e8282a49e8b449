package guard_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/contents"
	"github.com/activework/activework/internal/worktree/guard"
)

var everything = guard.Overrides{Claim: true, InUse: true, Work: true}

// clean returns the facts about a worktree that nothing keeps, after a change.
func clean(change func(*guard.Facts)) guard.Facts {
	facts := guard.Facts{Name: "w", Path: "/w", Command: "worktree-remove", Scanned: true, Contents: new(contents.Report)}
	change(&facts)
	return facts
}

func codes(decision guard.Decision) []problem.Code {
	var found []problem.Code
	for _, reason := range decision.Keep {
		found = append(found, reason.Code)
	}
	return found
}

func TestACleanVacantUnclaimedWorktreeMayGo(t *testing.T) {
	t.Parallel()
	if got := codes(guard.Check(clean(func(*guard.Facts) {}), guard.Overrides{})); got != nil {
		t.Errorf("kept as %v", got)
	}
}

func TestNoOverrideLiftsTheseGuards(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(*guard.Facts)
		want   problem.Code
	}{
		"main checkout":    {func(f *guard.Facts) { f.Main = true }, problem.Locked},
		"trunk's worktree": {func(f *guard.Facts) { f.Trunk = true }, problem.Locked},
		"foreign lock":     {func(f *guard.Facts) { f.ForeignLock = true }, problem.Locked},
		"broken":           {func(f *guard.Facts) { f.Broken = "no .git" }, problem.Broken},
		"being created":    {func(f *guard.Facts) { f.Creating = true }, problem.InProgress},
		"nested worktree":  {func(f *guard.Facts) { f.Nested = []string{"/w/x"} }, problem.NestedRepo},
		"foreign worktree": {func(f *guard.Facts) { f.Contents.Worktrees = []string{"x"} }, problem.NestedRepo},
		"failed check":     {func(f *guard.Facts) { f.Err = errors.New("git died") }, problem.Unverified},
		"never inspected":  {func(f *guard.Facts) { f.Contents = nil }, problem.Unverified},
		"never scanned":    {func(f *guard.Facts) { f.Scanned = false }, problem.Unverified},
	} {
		if got := codes(guard.Check(clean(c.change), everything)); !slices.Equal(got, []problem.Code{c.want}) {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestEachOverrideLiftsOnlyItsOwnGuard(t *testing.T) {
	t.Parallel()
	facts := clean(func(f *guard.Facts) {
		f.Claims = []claimfile.Claim{{ID: "w"}}
		f.Users = []occupancy.Process{{PID: 7}}
		f.Contents.Untracked = []string{"notes"}
	})
	for lift, want := range map[guard.Overrides][]problem.Code{
		{}:            {problem.Claimed, problem.InUse, problem.Dirty},
		{Claim: true}: {problem.InUse, problem.Dirty},
		{InUse: true}: {problem.Claimed, problem.Dirty},
		{Work: true}:  {problem.Claimed, problem.InUse},
		everything:    nil,
	} {
		if got := codes(guard.Check(facts, lift)); !slices.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", lift, got, want)
		}
	}
	if lifted := guard.Check(facts, everything).Overridden; len(lifted) != 2 {
		t.Errorf("the risks to other people are %q", lifted)
	}
}
