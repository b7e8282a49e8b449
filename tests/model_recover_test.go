//go:build unix

package tests

import (
	"fmt"
	"maps"
)

// recoverEverything ends a sequence. It prunes what git can, and then gets all
// promised work back with nothing but documented commands.
func (m *model) recoverEverything() {
	m.collectGarbage()
	m.restoreAllRemovals()
	var lost []string
	for _, tree := range m.removed {
		lost = append(lost, "the removed worktree "+tree.String())
	}
	lost = append(lost, m.commitsMissingFrom(m.commitsInReflogs())...)
	m.counts.add("recovered: commits", len(m.commits))
	lost = append(lost, m.visitAllCheckpoints()...)
	m.failIfAny("cannot be brought back", lost)
	m.step("aw doctor; git fsck --no-dangling", exitDone)
}

// restoreAllRemovals rebuilds each deleted folder, and restores each rescue and history under a new name.
func (m *model) restoreAllRemovals() {
	for _, tree := range m.allWorktrees() {
		if tree.folderGone {
			m.step("aw restore "+m.nameFor(tree), exitDone)
		}
	}
	for _, removal := range m.listRemovals() {
		name := m.uniqueWord()
		m.step(fmt.Sprintf("aw restore %s --as %s", removal.ID, name), exitDone)
		if removal.Kind == "worktree" {
			m.noteRestored(m.observeOne(name))
		}
	}
}

// listReflogCommits prints what a user finds in the reflogs of branches and worktrees, which our holds are not in.
const listReflogCommits = `entries=$(git log --walk-reflogs --format=%H --branches)
for worktree in worktrees/*/; do
	if [ -d "$worktree" ]; then entries="$entries $(git -C "$worktree" log --walk-reflogs --format=%H HEAD)"; fi
done
git rev-list --branches $entries`

func (m *model) commitsInReflogs() map[objectID]bool {
	return parseObjectIDs(m.run(listReflogCommits))
}

// visitAllCheckpoints goes back to each promised checkpoint, and describes those that no worktree lists.
func (m *model) visitAllCheckpoints() (unlisted []string) {
	m.observe()
	unvisited := maps.Clone(m.checkpoints)
	for _, tree := range m.allWorktrees() {
		for _, id := range m.checkpointsOf(tree) {
			if _, promised := unvisited[id]; promised {
				m.visitCheckpoint(tree, id)
				delete(unvisited, id)
			}
		}
	}
	for id, saved := range unvisited {
		unlisted = append(unlisted, fmt.Sprintf("the checkpoint %s of %s", id, saved))
	}
	return unlisted
}

func (m *model) visitCheckpoint(tree checkoutState, id string) {
	// Undo refuses a branch that is checked out elsewhere, and suggests this.
	if branch := m.checkpoints[id].branch; m.isBranchElsewhere(branch, tree.name) {
		user := m.worktrees[m.worktreeOn(branch)]
		m.step("git -C "+user.path()+" switch -q --detach", exitDone)
		m.observeOne(user.name)
	}
	m.step(fmt.Sprintf("aw undo %s --to %s", tree.path(), id), exitDone)
	m.checkAtCheckpoint(m.observeOne(tree.name), id)
	m.counts.add("recovered: checkpoints", 1)
}
