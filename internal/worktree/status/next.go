package status

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
)

// DeadRunHint is the next step for a task whose run has died, and for its worktree.
func DeadRunHint() problem.Hint { return problem.Run("its run has died:", "cleanup") }

// RunningTaskHint is the next step for the worktree of a task that is running.
func RunningTaskHint() problem.Hint { return problem.Hint{Label: "wait for its task"} }

// forHolder marks a step as one for the owner of a claim. If anyone else ran the step, it would be refused or
// get in the owner's way.
func forHolder(step problem.Hint) problem.Hint {
	step.ForHolder = true
	if step.Name != "" && step.Command != "wait" {
		step.Label = strings.TrimSpace("for its owner: " + step.Label)
	}
	return step
}

// nextStep suggests what to do about a worktree. It is empty if there is nothing to say.
func (w *Worktree) nextStep(ctx context.Context, family *lineage.Family) problem.Hint {
	claim := w.Claim
	isTask := claim != nil && claim.Run != ""
	abandoned := claim != nil && (claim.Dead || claim.Idle)
	switch verdict := w.Verdict.State; {
	case isTask && claim.Dead:
		return DeadRunHint()
	case isTask:
		return RunningTaskHint()
	case w.unfinished != nil && w.unfinished.Alive():
		return problem.Hint{Label: "wait for that command"}
	case w.unfinished != nil:
		return problem.Run("its command has died:", "doctor", "--fix")
	case w.Trouble == problem.Missing:
		return problem.RunOn("rebuild it with", "restore", w.Name)
	case w.Trouble == problem.Broken:
		return problem.Run("", "doctor", "--fix")
	case w.Agent != nil && w.Agent.State() == roster.Waiting:
		return w.answerAgentHint()
	case w.Agent != nil && w.Agent.State() == roster.Working && !w.agentIsCaller:
		return problem.RunOn("its agent is working:", "wait", w.Name)
	case w.Agent != nil && w.Agent.State() == roster.Working:
		return problem.Hint{}
	case w.Trouble == problem.Unverified:
		return problem.Shell("", "git", "-C", w.Tree.Path, "status")
	case w.Trouble == problem.InProgress:
		return problem.Hint{Label: "finish or abort the " + w.inspected.Paused}
	case w.Trouble != "" || w.Branch == family.Trunk:
		return problem.Hint{}
	case w.Changes > 0:
		return problem.Hint{Label: "commit the changes"}
	case verdict == landed.Landed && w.staysInUse():
		return w.removalHint("once it is vacant")
	case verdict == landed.Landed && w.wasProposed(family):
		return problem.RunOn("", "finish", w.Name)
	case verdict == landed.Landed || abandoned:
		return w.removalHint("")
	case family.Record(w.Branch).Review.Number != 0:
		return w.removalHint("when you have reviewed it,")
	case w.Branch != "" && (verdict == landed.Unlanded || family.RemoteBranchOf(w.Branch).Tip != ""):
		return w.stepTowardsTrunk(ctx, family)
	case claim != nil:
		return problem.Hint{}
	case len(w.Users) > 0:
		return problem.RunOn("", "claim", w.Name)
	}
	return w.removalHint("")
}

// staysInUse reports whether another process would block a removal. A removal ends an agent that start has launched.
func (w *Worktree) staysInUse() bool {
	return slices.ContainsFunc(occupancy.Others(w.Users), func(user occupancy.Process) bool {
		return w.Agent == nil || !w.Agent.WasLaunched() || !w.Agent.Launch.Includes(user.PID)
	})
}

// wasProposed reports whether the branch went out for review. Finish then cleans up on the remote too.
func (w *Worktree) wasProposed(family *lineage.Family) bool {
	if w.Pull != nil {
		return w.Pull.State == forge.Merged
	}
	record := family.Record(w.Branch)
	isOurs := record.Fork != "" && record.Review.Number == 0 && !family.Protected(w.Branch)
	return isOurs && family.RemoteBranchOf(w.Branch).Tip != ""
}

// answerAgentHint suggests how to reach an agent that needs an answer.
func (w *Worktree) answerAgentHint() problem.Hint {
	if w.Agent.Pane.IsZero() {
		return problem.Hint{Label: "answer its agent"}
	}
	return problem.RunOn("answer its agent:", "start", w.Name)
}

func (w *Worktree) removalHint(label string) problem.Hint {
	if w.Claim != nil {
		return problem.RunOn(label, "release-and-cleanup", w.Name)
	}
	return problem.RunOn(label, "worktree-remove", w.Name)
}

// stepTowardsTrunk suggests how to get the branch landed. It compares the branch with its remote and
// its parent, as they were last fetched.
func (w *Worktree) stepTowardsTrunk(ctx context.Context, family *lineage.Family) problem.Hint {
	tip, pushed := family.Tip(w.Branch), family.RemoteBranchOf(w.Branch)
	incoming, err := family.HasIncoming(ctx, w.Branch)
	if err != nil {
		return problem.Hint{}
	}
	switch {
	case incoming:
		return problem.RunOn("pull in what was pushed to it with", "sync", w.Name)
	case w.Verdict.State != landed.Unlanded || family.Protected(w.Branch):
		return problem.Hint{}
	case w.isBehindParent(ctx, family):
		return problem.RunOn("its parent has moved on:", "sync", w.Name)
	case family.IsPartOf(ctx, w.Branch, w.Parent):
		return problem.Hint{}
	case !family.HasRemote():
		return problem.RunOn("", "merge", w.Name)
	case pushed.Tip != tip && w.standsOnUnpushedTrunk(ctx, family):
		return family.HintToPushTrunk(ctx, "first push "+family.Trunk+":")
	case pushed.Tip != tip:
		return problem.RunOn("push it with", "pr", w.Name)
	case w.Pull == nil && family.Pulls().At.IsZero(): // No forge has ever been asked.
		return problem.RunOn("once it has merged,", "finish", w.Name)
	case w.Pull == nil || !w.Pull.IsOpen():
		return problem.RunOn("open a pull request with", "pr", w.Name)
	}
	waitsForParent := w.Parent != "" && !family.Protected(w.Parent)
	return openPull{Pull: w.Pull, worktree: w.Name, tip: tip, waitsForParent: waitsForParent}.nextStep()
}

// standsOnUnpushedTrunk reports whether pushing the branch would also push commits of the local trunk, which pr refuses.
// An error counts as no.
func (w *Worktree) standsOnUnpushedTrunk(ctx context.Context, family *lineage.Family) bool {
	unpushed, _ := family.UnpushedTrunk(ctx)
	if len(unpushed) == 0 {
		return false
	}
	oldest := unpushed[0].OID
	if pushed := family.RemoteBranchOf(w.Branch).Tip; pushed != "" {
		if isPushed, _ := family.Contains(ctx, pushed, oldest); isPushed {
			return false
		}
	}
	standsOnIt, _ := family.Contains(ctx, family.Tip(w.Branch), oldest)
	return standsOnIt
}

// isBehindParent reports whether a stacked branch needs a sync. An error counts as no.
func (w *Worktree) isBehindParent(ctx context.Context, family *lineage.Family) bool {
	if w.Parent != "" {
		behind, _ := family.IsBehind(ctx, w.Branch)
		return behind && !family.Protected(w.Parent)
	}
	if footing := family.Footing(w.Branch); footing.StandsOn+footing.StoodOn == "" || footing.Parent.Pin.Commit != "" {
		return false
	}
	work, _ := family.WorkOf(ctx, w.Branch, family.Tip(w.Branch)) // It may still stand on a parent that has landed or is gone.
	return work.Fork != "" && !work.HasMerges()
}

// openPull is an open pull request, with what we know about its branch.
type openPull struct {
	*forge.Pull
	// worktree is the name for hints, and tip is the branch's commit.
	worktree, tip string
	// waitsForParent is set if the branch is stacked on a branch that must merge first.
	waitsForParent bool
}

// nextStep suggests what brings the pull request closer to merging. It is empty if that is up to other people.
func (pull openPull) nextStep() problem.Hint {
	switch verdict := forge.Judge(*pull.Pull, forge.Terms{}); {
	case pull.Head != pull.tip: // What we know of the pull request is from an earlier push.
		return problem.Run("see how its checks are doing with", "status", "--fetch")
	case verdict.Cause == forge.IsBehind:
		return problem.RunOn("it cannot be merged as it is:", "sync", pull.worktree)
	case verdict.Cause == forge.ChecksFail:
		return problem.Hint{Label: "fix its checks"}
	case verdict.Cause == forge.ChangesAsked || verdict.Cause == forge.ThreadsOpen:
		return problem.Hint{Label: "answer its review"}
	case pull.State == forge.Draft || pull.Review == forge.ReviewRequired || pull.waitsForParent:
		return problem.Hint{}
	case verdict.Decision == forge.Refused:
		return problem.Hint{Label: "it " + verdict.Reason}
	case verdict.Decision == forge.MustWait:
		return problem.RunOn("", "finish", pull.worktree, "--wait=30m")
	}
	return problem.RunOn("", "finish", pull.worktree)
}
