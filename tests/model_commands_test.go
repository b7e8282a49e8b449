//go:build unix

package tests

// These moves of the model are our commands that make and remove worktrees.
// Each predicts its exit code.

import (
	"fmt"
	"slices"
	"strings"
)

// The exit codes of docs/conventions.md.
const (
	exitDone    = 0
	exitFailed  = 1
	exitRefused = 3
)

// modelCommand is a call of aw, and what the model expects of it.
type modelCommand struct {
	args string
	// predicted holds the exit codes that it may have, unless it is killed.
	predicted []int
	// mayChange names the worktree whose contents it may change.
	mayChange string
	// mayRemove says which worktrees it may remove. It is nil if none.
	mayRemove func(checkoutState) bool
}

// runCommand runs one of our commands, and sometimes kills it. It checks what
// became of each worktree, and promises the work of those that went.
func (m *model) runCommand(command modelCommand) result {
	before := m.allWorktrees()
	var r result
	if m.oneTimeIn(3) {
		r = m.runAndKill(command)
	} else {
		r = m.step("aw "+command.args, command.predicted...)
	}
	m.counts.add(fmt.Sprintf("aw %s: exit %d", strings.Fields(command.args)[0], r.code), 1)
	m.observe()

	for _, old := range before {
		now, exists := m.worktrees[old.name]
		mayChange := old.name == command.mayChange && (r.code == exitDone || r.code == exitKilled)
		switch {
		case exists && !mayChange && now.String() != old.String():
			m.t.Fatalf("aw %s changed a worktree\nbefore: %s\nafter:  %s", command.args, old, now)
		case exists:
		case command.mayRemove == nil || !command.mayRemove(old):
			m.t.Fatalf("aw %s removed %s", command.args, old)
		default:
			m.promiseRemoved(old)
		}
	}
	return r
}

// runAndKill kills a command at a random step boundary, if it gets that far, and has another recover.
func (m *model) runAndKill(command modelCommand) result {
	const lastBoundary = 8
	boundary := 1 + m.random.IntN(1+m.random.IntN(lastBoundary))
	collect := m.oneTimeIn(2)
	r := m.step(fmt.Sprintf("TEST_KILL_AT=%d aw %s", boundary, command.args), append(command.predicted, exitKilled)...)
	if r.code != exitKilled {
		return r
	}
	if collect {
		m.collectGarbage()
	}
	// Any command that changes something recovers from a crash.
	m.step("aw claim next; aw release next", exitDone)
	return r
}

// nameFor returns what commands can call a worktree. Its name will not do while another has a branch of that name.
func (m *model) nameFor(tree checkoutState) string {
	if m.isBranchElsewhere(tree.name, tree.name) {
		return tree.path()
	}
	return tree.name
}

// isBranchElsewhere reports whether a worktree other than the named one has a branch checked out.
func (m *model) isBranchElsewhere(branch, name string) bool {
	user := m.worktreeOn(branch)
	return user != "" && user != name
}

// createWorktree makes a worktree, or claims one that exists. It uses few names, so that they recur.
func (m *model) createWorktree() {
	name := oneOf(m, "a", "b")
	if m.isBranchElsewhere(name, name) {
		return
	}
	predicted := exitDone
	if m.worktrees[name].folderGone {
		predicted = exitRefused
	}
	r := m.runCommand(modelCommand{args: "worktree " + name, predicted: []int{predicted}})
	if r.code == exitDone && !m.worktrees[name].claimed {
		m.t.Fatalf("there is no claimed worktree %s", name)
	}
}

func (m *model) release() {
	if tree, found := m.pickWorktree(anyWorktree); found {
		m.runCommand(modelCommand{args: "release " + m.nameFor(tree), predicted: []int{exitDone}})
	}
}

func (m *model) remove() {
	if tree, found := m.pickWorktree(anyWorktree); found {
		command := oneOf(m, "worktree-remove", "release-and-cleanup")
		m.removeWith(tree, command, oneOf(m, "", "--discard", "--force"), oneOf(m, "", "--delete-branch"))
	}
}

// removeWith runs a removal command. Each of the two flags may be "".
func (m *model) removeWith(tree checkoutState, command, override, branchFlag string) {
	args := strings.Fields(fmt.Sprintln(command, m.nameFor(tree), override, branchFlag))
	claimBlocks := tree.claimed && command == "worktree-remove" && override != "--force"
	workBlocks := override == "" && m.hasUnsavedWork(tree)
	predicted := exitDone
	if claimBlocks || workBlocks {
		predicted = exitRefused
	}
	r := m.runCommand(modelCommand{
		args:      strings.Join(args, " "),
		predicted: []int{predicted},
		mayRemove: func(other checkoutState) bool { return other.name == tree.name && predicted == exitDone },
	})
	if _, exists := m.worktrees[tree.name]; exists && r.code == exitDone {
		m.t.Fatalf("%s is still there", tree.name)
	}
}

// hasUnsavedWork reports whether a worktree is dirty, or is at a commit that no branch holds.
func (m *model) hasUnsavedWork(tree checkoutState) bool {
	return tree.isDirty() || m.run("git rev-list -1 "+string(tree.head)+" --not --branches") != ""
}

func (m *model) merge() {
	branch := m.pickBranch()
	_, isWorktreeName := m.worktrees[branch]
	if branch == "" || isWorktreeName && m.worktreeOn(branch) != branch {
		return
	}
	style := oneOf(m, "", " --squash", " --rebase")
	predicted := []int{exitDone}
	// A branch that conflicts may have landed already, and single commits may conflict where their sum does not.
	if style == " --rebase" || m.conflictsWithTrunk(branch) {
		predicted = append(predicted, exitFailed)
	}
	if tree, exists := m.worktrees[m.worktreeOn(branch)]; exists && tree.hasFolder() && tree.isDirty() {
		predicted = []int{exitRefused}
	}
	m.runCommand(modelCommand{
		args:      "merge " + branch + style,
		predicted: predicted,
		mayRemove: func(tree checkoutState) bool { return tree.branch == branch && !tree.claimed && !tree.isDirty() },
	})
}

func (m *model) cleanup() {
	force := m.oneTimeIn(2)
	args := "cleanup"
	if force {
		args += " --force"
	}
	takeable := slices.DeleteFunc(m.allWorktrees(), func(tree checkoutState) bool { return tree.claimed || !force && m.hasUnsavedWork(tree) })
	m.runCommand(modelCommand{
		args:      args,
		predicted: []int{exitDone},
		mayRemove: func(tree checkoutState) bool {
			return slices.ContainsFunc(takeable, func(other checkoutState) bool { return other.name == tree.name })
		},
	})
}
