package api

import (
	"github.com/activework/activework/internal/agents/check"
	"github.com/activework/activework/internal/agents/conflicts"
)

// Checked is the answer of check.
type Checked struct {
	Allowed bool      `json:"allowed"`
	Blocked []Blocked `json:"blocked"`
	Failure
}

// Blocked is a path that the caller may not write.
type Blocked struct {
	Path   string       `json:"path"`
	Reason check.Reason `json:"reason"`
	// Claim, Owner and Task are "" if no claim is the reason.
	Claim string `json:"claim"`
	Owner string `json:"owner"`
	Task  string `json:"task"`
	Hint  string `json:"hint"`
}

// Checked describes the paths that were blocked.
func (f Front) Checked(all []check.Blocked) *Checked {
	return &Checked{Allowed: len(all) == 0, Blocked: Each(all, func(blocked check.Blocked) Blocked {
		described := Blocked{Path: blocked.Path, Reason: blocked.Reason, Hint: f.Spell(blocked.Instead)}
		if holder := blocked.Claim; holder != nil {
			described.Claim = holder.ID
			described.Owner = holder.Owner
			described.Task = holder.Task
		}
		return described
	})}
}

// Conflicts is the answer of conflicts.
type Conflicts struct {
	Conflicts []Pair `json:"conflicts"`
	Overlaps  []Pair `json:"overlaps"`
	Failure
}

// Pair is two worktrees, or a worktree and trunk, that change the same files.
type Pair struct {
	A      string   `json:"a"`
	B      string   `json:"b"`
	OwnerA string   `json:"a_owner"`
	OwnerB string   `json:"b_owner"`
	Files  []string `json:"files"`
	// Clashes is there only if one worktree was asked about.
	Clashes []Clash `json:"clashes,omitempty"`
}

// Clash is a place in a file that both sides of a pair have changed in different ways.
type Clash struct {
	File string `json:"file"`
	// Line is where the clash starts in the merged file, if A's side of each clash is kept.
	Line int      `json:"line"`
	A    []string `json:"a"`
	B    []string `json:"b"`
}

// NewConflicts describes a forecast.
func NewConflicts(forecast *conflicts.Result) *Conflicts {
	return &Conflicts{Conflicts: Each(forecast.Conflicts, newPair), Overlaps: Each(forecast.Overlaps, newPair)}
}

func newPair(pair conflicts.Pair) Pair {
	return Pair{
		A: pair.A.Name, B: pair.B.Name, OwnerA: pair.A.Owner, OwnerB: pair.B.Owner, Files: pair.Files,
		Clashes: Each(pair.Clashes, func(clash conflicts.Clash) Clash {
			return Clash{File: clash.File, Line: clash.Line, A: List(clash.A), B: List(clash.B)}
		}),
	}
}
