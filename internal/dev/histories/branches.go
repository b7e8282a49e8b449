package histories

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// fate is what becomes of a branch.
type fate string

// The fates of a branch that has landed.
const (
	merged   fate = "merge"
	squashed fate = "squash"
	rebased  fate = "rebase"
	// squashReverted is squashed, and then reverted on trunk.
	squashReverted fate = "squash-reverted"
	// squashSynced is squashed, and then has trunk merged into it.
	squashSynced fate = "squash-synced"
	// squashTidied and rebaseTidied drop one of their edits before they reach
	// trunk. Other work then makes that edit on trunk.
	squashTidied fate = "squash-tidied"
	rebaseTidied fate = "rebase-tidied"
)

// The fates of a branch that has not landed.
const (
	leftOpen fate = "open"
	// squashMore is squashed, and then gets another commit.
	squashMore fate = "squash-more"
	// squashUndone and rebaseUndone reach trunk, and then undo their last commit.
	squashUndone fate = "squash-undone"
	rebaseUndone fate = "rebase-undone"
	// rebaseEarlyUndone is rebased, and then undoes one line of its first commit.
	rebaseEarlyUndone fate = "rebase-early-undone"
	// unpushedUndo and unpushedEarlyUndo are like rebaseUndone and rebaseEarlyUndone. But the branch undoes its
	// edit first, and trunk receives every commit except the undoing.
	unpushedUndo      fate = "unpushed-undo"
	unpushedEarlyUndo fate = "unpushed-early-undo"
	// piecesUndone and piecesEarlyUndone are like rebaseUndone and rebaseEarlyUndone. But each commit reaches
	// trunk under a new subject.
	piecesUndone      fate = "pieces-undone"
	piecesEarlyUndone fate = "pieces-early-undone"
	// indented reaches trunk with other white space.
	indented fate = "indented"
	// partial reaches trunk without its last commit.
	partial fate = "partial"
	// cancelled undoes all of its own work.
	cancelled fate = "cancelled"
)

// fates lists each fate as often as it should be drawn.
var fates = []fate{
	merged, squashed, squashed, squashed, rebased, rebased, squashReverted, squashSynced,
	squashTidied, squashTidied, rebaseTidied,
	leftOpen, leftOpen, squashMore, squashUndone, rebaseUndone, indented, partial, cancelled, rebaseEarlyUndone,
	unpushedUndo, unpushedEarlyUndo, piecesUndone, piecesEarlyUndone,
}

func (f fate) countsAsLanded() bool {
	return slices.Contains([]fate{merged, squashed, rebased, squashReverted, squashSynced, squashTidied, rebaseTidied}, f)
}

func (f fate) needsTwoCommits() bool {
	return slices.Contains([]fate{
		squashTidied, rebaseTidied, squashUndone, rebaseUndone, rebaseEarlyUndone,
		unpushedUndo, unpushedEarlyUndo, piecesUndone, piecesEarlyUndone, partial,
	}, f)
}

type branch struct {
	name string
	fate fate
	// base is the trunk commit that it forked from.
	base, tip commitState
	// commits has the change of each commit, oldest first.
	commits []edits
}

// net returns the changes of all its commits as one.
func (b *branch) net() edits {
	net := edits{}
	for _, change := range b.commits {
		maps.Copy(net, change)
	}
	return net
}

// undo returns the edits that put the lines of a change back as they were at the fork.
func (b *branch) undo(change edits) edits {
	undone := edits{}
	for p := range change {
		undone[p] = b.base.lines[p]
	}
	return undone
}

// start forks a branch from trunk, and makes its commits.
func (g *generator) start(number int) *branch {
	drawn := fates[g.random.IntN(len(fates))]
	b := &branch{name: fmt.Sprintf("%s-%d", drawn, number), fate: drawn, base: g.trunk, tip: g.trunk}
	count := 1 + g.random.IntN(3)
	if drawn.needsTwoCommits() {
		count++
	}
	for range count {
		change := g.randomChange()
		for p := range change {
			g.reserved[p] = true
		}
		g.addCommit(b, change)
	}
	return b
}

// addCommit commits a change that is part of the branch's work.
func (g *generator) addCommit(b *branch, change edits) {
	b.commits = append(b.commits, change)
	b.tip = g.script.commit(b.name, b.tip, change)
}

// finish plays out a branch's fate, and frees the lines that it had reserved.
func (g *generator) finish(b *branch) {
	net := b.net()
	last := len(b.commits) - 1
	early := firstEdit(b.commits[0])
	switch b.fate {
	case merged:
		g.trunk = g.script.merge(trunkName, g.trunk, b.tip, net)
	case squashed:
		g.land(net)
	case rebased:
		g.land(b.commits...)
	case squashReverted:
		g.land(net, b.undo(net))
	case squashSynced:
		g.land(net)
		g.script.merge(b.name, b.tip, g.trunk, g.trunk.lines)
	case squashTidied:
		g.addCommit(b, b.undo(early))
		g.land(b.net())
		g.landAsOtherWork(early)
	case rebaseTidied:
		g.addCommit(b, b.undo(early))
		g.land(b.commits...)
		g.landAsOtherWork(early)
	case squashMore:
		g.land(net)
		g.script.commit(b.name, b.tip, g.randomChange())
	case squashUndone:
		g.land(net)
		g.script.commit(b.name, b.tip, b.undo(b.commits[last]))
	case rebaseUndone:
		g.land(b.commits...)
		g.script.commit(b.name, b.tip, b.undo(b.commits[last]))
	case rebaseEarlyUndone:
		g.land(b.commits...)
		g.script.commit(b.name, b.tip, b.undo(early))
	case unpushedUndo:
		g.script.commit(b.name, b.tip, b.undo(b.commits[last]))
		g.land(b.commits...)
	case unpushedEarlyUndo:
		g.script.commit(b.name, b.tip, b.undo(early))
		g.land(b.commits...)
	case piecesUndone:
		g.landAsOtherWork(b.commits...)
		g.script.commit(b.name, b.tip, b.undo(b.commits[last]))
	case piecesEarlyUndone:
		g.landAsOtherWork(b.commits...)
		g.script.commit(b.name, b.tip, b.undo(early))
	case indented:
		g.land(indent(net))
	case partial:
		g.land(b.commits[:last]...)
	case cancelled:
		g.script.commit(b.name, b.tip, b.undo(net))
	case leftOpen:
	}
	for p := range net {
		delete(g.reserved, p)
	}
}

// firstEdit returns only the edit of a change that comes first in the files.
func firstEdit(change edits) edits {
	places := slices.Collect(maps.Keys(change))
	first := slices.MinFunc(places, func(a, b place) int { return cmp.Or(a.file-b.file, a.slot-b.slot) })
	return edits{first: change[first]}
}

func indent(change edits) edits {
	result := edits{}
	for p, text := range change {
		result[p] = "  " + text
	}
	return result
}
