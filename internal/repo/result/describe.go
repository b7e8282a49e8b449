package result

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Line is one sentence of a report, and the commands that follow from it.
type Line struct {
	Text  string
	Hints []problem.Hint
}

// Describe tells what happened, a line for each thing. Paths below root are
// shown relative to it.
func (o *Outcome) Describe(root string, dryRun bool) []Line {
	var lines []Line
	say := func(past, infinitive, what string, hints ...problem.Hint) {
		verb := past
		if dryRun {
			verb = "Would " + infinitive
		}
		lines = append(lines, Line{verb + " " + what, hints})
	}
	for _, released := range o.Released {
		what := "claim " + released.ID
		if released.Why != "" {
			what += " (" + released.Why + ")"
		}
		say("Released", "release", what)
	}
	for _, removed := range o.Removed {
		say("Removed", "remove", "worktree "+ShortPath(root, removed.Path))
	}
	for _, pruned := range o.Pruned {
		say("Unregistered", "unregister", "worktree "+ShortPath(root, pruned.Path)+", whose folder is gone")
	}
	for _, deleted := range o.Deleted {
		say("Deleted", "delete", fmt.Sprintf("branch %s (%s; was %s)", deleted.Branch, deleted.Proof, text.ShortID(deleted.Tip)))
	}
	for _, path := range o.ClearedHusks {
		say("Cleared", "clear", "the empty folder "+ShortPath(root, path))
	}
	for i, rescued := range o.Rescued {
		var hints []problem.Hint
		if !dryRun {
			hints = append(hints, o.RestoreHint(i))
		}
		say("Rescued", "rescue", "from "+rescued.Name+": "+strings.Join(rescued.Saved, ", "), hints...)
	}
	if o.Dropped > 0 {
		say("Dropped", "drop", text.Count(o.Dropped, "rescue")+"; "+humanize.Bytes(uint64(o.Freed))+" freed")
	}
	if o.DroppedCheckpoints > 0 {
		say("Dropped", "drop", text.Count(o.DroppedCheckpoints, "checkpoint")+"; "+humanize.Bytes(uint64(o.CheckpointsFreed))+" freed")
	}
	if o.DroppedSpares > 0 {
		say("Dropped", "drop", text.Count(o.DroppedSpares, "spare")+"; "+humanize.Bytes(uint64(o.SparesFreed))+" freed")
	}
	for _, kept := range o.Kept {
		what := "branch " + kept.Branch
		if kept.Worktree != "" {
			what = "worktree " + ShortPath(root, kept.Worktree)
		}
		say("Kept", "keep", fmt.Sprintf("%s (%s): %s", what, kept.Reason, kept.Detail), kept.Hints...)
	}
	return lines
}

// ShortPath returns a path below root relative to it, and any other as it is.
func ShortPath(root, path string) string {
	if rel, inside := disk.Below(root, path); inside && root != "" && rel != "." {
		return rel
	}
	return path
}
