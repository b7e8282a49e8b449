//go:build unix

package tests

// These moves of the model are our commands that save work and bring it back.
// Each predicts its exit code.

import (
	"encoding/json"
	"maps"
	"slices"
)

func (m *model) checkpoint() {
	tree, found := m.pickWorktree(anyWorktree)
	if !found {
		return
	}
	args := "checkpoint " + m.nameFor(tree)
	if tree.folderGone {
		m.runCommand(modelCommand{args: args, predicted: []int{exitRefused}})
		return
	}
	r := m.runCommand(modelCommand{args: args, predicted: []int{exitDone}})
	m.promiseCheckpoints(tree, r.code == exitDone)
}

func (m *model) undo() {
	tree, found := m.pickWorktree(checkoutState.hasFolder)
	if !found {
		return
	}
	ids := m.checkpointsOf(tree)
	if len(ids) == 0 && !m.oneTimeIn(4) {
		return
	}
	command := modelCommand{args: "undo --json " + m.nameFor(tree), predicted: m.predictPlainUndo(tree, ids), mayChange: tree.name}
	if len(ids) > 0 && m.oneTimeIn(2) {
		id := oneOf(m, ids...)
		command.args += " --to " + id
		command.predicted = []int{m.predictUndoTo(tree, id)}
	}

	r := m.runCommand(command)
	now := m.worktrees[tree.name]
	m.promiseCheckpoints(tree, !now.equalsCheckpoint(tree))
	for path, file := range tree.ignored {
		if now.ignored[path] != file {
			m.t.Fatalf("undo changed an ignored file\nbefore: %s\nafter:  %s", tree, now)
		}
	}
	if r.code == exitDone {
		var answer struct{ Restored string }
		m.decode(r.stdout, &answer)
		m.checkAtCheckpoint(now, answer.Restored)
	}
}

// undoOneFile takes one file back, which must change nothing else.
func (m *model) undoOneFile() {
	tree, found := m.pickWorktree(checkoutState.hasFolder)
	if !found {
		return
	}
	ids := m.checkpointsOf(tree)
	if len(ids) == 0 {
		return
	}
	id, path := oneOf(m, ids...), oneOf(m, workPaths...)
	file, isSaved := m.checkpoints[id].files[path]
	command := modelCommand{args: "undo " + m.nameFor(tree) + " --to " + id + " --path " + path, predicted: []int{exitFailed}, mayChange: tree.name}
	if isSaved {
		command.predicted = []int{exitDone}
	}
	r := m.runCommand(command)
	now := m.worktrees[tree.name]
	m.promiseCheckpoints(tree, !now.equalsCheckpoint(tree))
	want := tree
	want.files = maps.Clone(tree.files)
	want.files[path] = file
	if r.code == exitDone && !now.equalsCheckpoint(want) {
		m.t.Fatalf("undo of %s\nwant: %s\n got: %s", path, want, now)
	}
}

// dropCheckpoints ends the promises of one worktree's checkpoints. Its collection must spare those of the others.
func (m *model) dropCheckpoints() {
	tree, found := m.pickWorktree(checkoutState.hasFolder)
	if !found {
		return
	}
	dropped := m.checkpointsOf(tree)
	m.runCommand(modelCommand{args: "checkpoint --drop " + m.nameFor(tree), predicted: []int{exitDone}})
	left := m.checkpointsOf(tree)
	for _, id := range dropped {
		if !slices.Contains(left, id) {
			delete(m.checkpoints, id)
		}
	}
}

func (m *model) predictUndoTo(tree checkoutState, id string) int {
	if m.isBranchElsewhere(m.checkpoints[id].branch, tree.name) {
		return exitRefused
	}
	return exitDone
}

// predictPlainUndo returns the exit code of going to each checkpoint that undo may choose.
func (m *model) predictPlainUndo(tree checkoutState, ids []string) []int {
	if len(ids) == 0 {
		return []int{exitFailed}
	}
	var predicted []int
	for _, id := range ids {
		isThere := tree.equalsCheckpoint(m.checkpoints[id])
		if isThere { // It walks back from there, and may find nothing older.
			predicted = append(predicted, exitFailed)
		}
		// Even then it may differ in an empty folder or an ignored file, which the model does not compare.
		predicted = append(predicted, m.predictUndoTo(tree, id))
	}
	slices.Sort(predicted)
	return slices.Compact(predicted)
}

// restore rebuilds a deleted folder, or brings back something that was removed.
func (m *model) restore() {
	if tree, found := m.pickWorktree(func(tree checkoutState) bool { return tree.folderGone }); found && m.oneTimeIn(2) {
		m.runRestore(modelCommand{args: "restore " + m.nameFor(tree), predicted: []int{exitDone}, mayChange: tree.name})
		return
	}
	removals := m.listRemovals()
	if len(removals) == 0 {
		return
	}
	chosen := oneOf(m, removals...)
	if m.oneTimeIn(3) || m.worktrees[chosen.Name].folderGone || m.isBranchElsewhere(chosen.Name, chosen.Name) {
		m.runRestore(modelCommand{args: "restore " + chosen.ID + " --as " + m.uniqueWord(), predicted: []int{exitDone}})
		return
	}
	first := removals[slices.IndexFunc(removals, func(other listedRemoval) bool { return other.Name == chosen.Name })]
	m.runRestore(modelCommand{args: "restore " + first.Name, predicted: m.predictRestoreInPlace(first)})
}

func (m *model) predictRestoreInPlace(removal listedRemoval) []int {
	_, nameIsTaken := m.worktrees[removal.Name]
	switch {
	case removal.Kind == "worktree" && (nameIsTaken || m.worktreeOn(removal.Branch) != ""):
		return []int{exitRefused}
	case m.branches[removal.Branch] != "": // It is in the way only if it has moved since.
		return []int{exitDone, exitRefused}
	}
	return []int{exitDone}
}

func (m *model) runRestore(command modelCommand) {
	before := m.worktrees
	m.runCommand(command)
	for name, tree := range m.worktrees {
		if _, existed := before[name]; !existed {
			m.noteRestored(tree)
		}
	}
}

// listedRemoval is a rescue, or the history of a removal that needed none.
type listedRemoval struct{ ID, Name, Kind, Branch string }

// listRemovals returns the rescues and then the history, each newest first.
func (m *model) listRemovals() []listedRemoval {
	var answer struct{ Rescues, History []listedRemoval }
	m.decode(m.run("aw restore --json"), &answer)
	m.decode(m.run("aw restore --history --json"), &answer)
	return slices.Concat(answer.Rescues, answer.History)
}

// checkpointsOf returns the ids of a worktree's checkpoints, newest first.
func (m *model) checkpointsOf(tree checkoutState) []string {
	var answer struct{ Checkpoints []struct{ ID string } }
	m.decode(m.run("aw undo --list --json "+tree.path()), &answer)
	var ids []string
	for _, listed := range answer.Checkpoints {
		ids = append(ids, listed.ID)
	}
	return ids
}

func (m *model) decode(output string, answer any) {
	if err := json.Unmarshal([]byte(output), answer); err != nil {
		m.t.Fatalf("%v: %s", err, output)
	}
}
