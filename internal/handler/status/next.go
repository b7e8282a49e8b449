package status

import (
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/trunk"
)

// nextStep suggests what to do about a worktree.
func (w *Worktree) nextStep(branches *trunk.Branches) problem.Hint {
	claim := w.Claim
	remove := func(label string, flags ...string) problem.Hint {
		if claim != nil {
			return problem.RunOn(label, "release-and-cleanup", w.Name, flags...)
		}
		return problem.RunOn(label, "worktree-remove", w.Name, flags...)
	}
	isTask := claim != nil && claim.Run != ""
	abandoned := claim != nil && (claim.Dead || claim.Idle)
	switch verdict := w.Verdict.State; {
	case isTask && claim.Dead:
		return problem.Run("its run has died:", "cleanup")
	case isTask:
		return problem.Hint{Label: "wait for its task"}
	case w.Trouble == problem.Missing:
		return problem.RunOn("rebuild it with", "restore", w.Name)
	case w.Trouble == problem.Broken:
		return problem.Run("", "doctor", "--fix")
	case w.Trouble == problem.Unverified:
		return problem.Shell("", "git", "-C", w.Tree.Path, "status")
	case w.Trouble == problem.InProgress:
		return problem.Hint{Label: "finish it"}
	case w.Trouble != "" || w.Branch == branches.Trunk:
		return problem.Hint{Label: "none"}
	case w.Changes > 0:
		return problem.Hint{Label: "commit the changes"}
	case verdict == landed.Landed && len(occupancy.Others(w.Users)) > 0:
		return remove("once it is vacant")
	case verdict == landed.Landed || abandoned:
		return remove("")
	case verdict == landed.Unlanded && branches.Pushed(w.Branch):
		return remove("once it has merged,", "--fetch")
	case verdict == landed.Unlanded && w.Branch != "":
		return problem.RunOn("push it, or", "merge", w.Name)
	case claim != nil:
		return problem.Hint{Label: "work in it"}
	case len(w.Users) > 0:
		return problem.RunOn("", "claim", w.Name)
	}
	return remove("")
}
