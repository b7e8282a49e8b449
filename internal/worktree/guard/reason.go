package guard

import (
	"cmp"
	"fmt"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Reason is one reason to keep a worktree.
type Reason struct {
	*problem.Error
	// Brief is the message without its subject and its advice, for a list of kept worktrees.
	Brief string
}

// because returns a reason that is a sentence of its own.
func because(code problem.Code, message string) Reason {
	return Reason{problem.New(problem.Refused, code, "%s", message), message}
}

// worktreeIs returns the reason "Worktree STATE - ADVICE". The advice may be "".
func worktreeIs(code problem.Code, state, advice string) Reason {
	reason := because(code, "Worktree "+state)
	reason.Brief = state
	if advice != "" {
		reason.Message += " - " + advice
	}
	return reason
}

func (r Reason) with(hints ...problem.Hint) Reason {
	r.Hint(hints...)
	return r
}

// Refusal presents the reasons as one error. It returns nil for none.
func Refusal(reasons []Reason) error {
	var all []*problem.Error
	for _, reason := range reasons {
		all = append(all, reason.Error)
	}
	return problem.Join(all)
}

// Holder describes who holds a claim, since when and for what.
func Holder(claim claimfile.Claim) string {
	who := cmp.Or(claim.Owner, "unknown owner")
	if claim.Machine != "" {
		who += " on " + claim.Machine
	}
	if claim.PID != 0 {
		who += fmt.Sprintf(", pid %d", claim.PID)
	}
	if !claim.ClaimedAt.IsZero() {
		who += ", " + text.Age(claim.ClaimedAt) + " ago"
	}
	if claim.Task != "" {
		who += ": " + claim.Task
	}
	return who
}

// Processes names processes by pid and command.
func Processes(users []occupancy.Process) string {
	names := make([]string, len(users))
	for i, user := range users {
		names[i] = fmt.Sprintf("pid %d (%.60s)", user.PID, user.Command)
	}
	return text.FirstFew(names)
}
