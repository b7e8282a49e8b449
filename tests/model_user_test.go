//go:build unix

package tests

// These moves of the model are what users do with git and the shell.

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

var (
	// workPaths may be tracked. The first two are from the start.
	workPaths = []string{"README", "src/app.txt", "notes", "src/new.txt", "deep/er/file"}
	// ignoredPaths are in every rescue. Undo never changes one that exists.
	ignoredPaths = []string{".env", "build/out"}
)

const collectGarbageNow = "git gc -q --prune=now"

// workIn runs a user's script in a worktree.
func (m *model) workIn(tree checkoutState, kind, script string) {
	m.step(fmt.Sprintf("(cd %s; %s)", tree.path(), script), exitDone)
	m.counts.add("user: "+kind, 1)
	m.observe()
}

// edit changes a few files, and stages some of them.
func (m *model) edit() {
	tree, found := m.pickWorktree(checkoutState.hasFolder)
	if !found {
		return
	}
	var edits []string
	for i := range 1 + m.random.IntN(3) {
		edits = append(edits, m.randomEdit(fmt.Sprint(m.uniqueWord(), "-", i)))
	}
	m.workIn(tree, "edit", strings.Join(edits, "; "))
}

func (m *model) randomEdit(content string) string {
	file := oneOf(m, workPaths...)
	write := writeFileScript(file, content)
	return oneOf(m,
		write,
		write+"; git add "+file,
		write+"; git add "+file+"; echo unstaged >> "+file,
		write+"; chmod +x "+file,
		fmt.Sprintf("%s; ln -sf %s %s", write, content, file),
		fmt.Sprintf("if [ -f %[1]s ]; then chmod +x %[1]s; fi", file),
		"rm -f "+file,
		"git rm -qf --cached --ignore-unmatch "+file,
		writeFileScript(oneOf(m, ignoredPaths...), content),
		writeFileScript("node_modules/package", content),
	)
}

func writeFileScript(file, content string) string {
	script := fmt.Sprintf("rm -f %[1]s; echo %[2]s > %[1]s", file, content)
	if folder := path.Dir(file); folder != "." {
		return "mkdir -p " + folder + "; " + script
	}
	return script
}

// commit commits a new file, with what is staged or with everything.
func (m *model) commit() {
	if tree, found := m.pickWorktree(checkoutState.hasFolder); found {
		word := m.uniqueWord()
		m.workIn(tree, "commit", fmt.Sprintf("echo %[1]s > %[1]s; git add %[2]s; git commit -qm %[1]s", word, oneOf(m, word, "-A")))
	}
}

func (m *model) commitEverything(tree checkoutState) {
	m.workIn(tree, "commit", fmt.Sprintf("echo %[1]s > %[1]s; git add -A; git commit -qm %[1]s", m.uniqueWord()))
}

func (m *model) amend() {
	if tree, found := m.pickWorktree(m.hasOwnCommits); found {
		m.workIn(tree, "amend", "git commit -q --amend --allow-empty -m "+m.uniqueWord())
	}
}

// rebase commits what is unsaved, and replays the commits on a trunk that has moved on.
func (m *model) rebase() {
	tree, found := m.pickWorktree(m.hasOwnCommits)
	if !found {
		return
	}
	if tree.isDirty() {
		m.commitEverything(tree)
	}
	m.step("git commit -q --allow-empty -m "+m.uniqueWord(), exitDone)
	m.workIn(tree, "rebase", "git rebase -q main || git rebase --abort")
}

// hasOwnCommits reports whether a worktree can be worked in, and has commits that trunk lacks.
func (m *model) hasOwnCommits(tree checkoutState) bool {
	return tree.hasFolder() && m.run("git rev-list -1 main.."+string(tree.head)) != ""
}

// switchHead detaches HEAD, or returns to the branch and leaves the detached commits behind.
func (m *model) switchHead() {
	tree, found := m.pickWorktree(checkoutState.hasFolder)
	switch {
	case !found:
	case tree.branch != "":
		m.workIn(tree, "detach", "git switch -q --detach")
	case m.branches[tree.name] != "" && m.worktreeOn(tree.name) == "":
		m.workIn(tree, "leave a detached HEAD", "git checkout -qf "+tree.name)
	}
}

// finishTask takes a worktree to its usual end, which single moves seldom reach:
// it is clean, has landed, and goes with no rescue while its reflogs have commits of their own.
func (m *model) finishTask() {
	tree, found := m.pickWorktree(func(tree checkoutState) bool { return tree.hasFolder() && tree.branch != "" })
	if !found {
		return
	}
	m.commitEverything(tree)
	if m.oneTimeIn(2) {
		m.workIn(tree, "detach", "git switch -q --detach")
		m.commitEverything(tree)
		m.workIn(tree, "leave a detached HEAD", "git switch -q "+tree.branch)
	}
	m.workIn(tree, "reset or clean", "git clean -qfdx")
	m.squash(tree.branch)
	m.removeWith(m.worktrees[tree.name], "release-and-cleanup", "", "")
}

func (m *model) squashAnyBranch() { m.squash(m.pickBranch()) }

// squash lands a branch as a pull request would, unless it conflicts.
func (m *model) squash(branch string) {
	if branch == "" || m.conflictsWithTrunk(branch) {
		return
	}
	m.step(fmt.Sprintf("git merge -q --squash %s; git commit -q --allow-empty -m %s", branch, m.uniqueWord()), exitDone)
	m.counts.add("user: squash into trunk", 1)
	m.observe()
}

// pickBranch returns a random branch other than trunk, or "".
func (m *model) pickBranch() string {
	branches := slices.DeleteFunc(slices.Sorted(maps.Keys(m.branches)), func(branch string) bool { return branch == "main" })
	if len(branches) == 0 {
		return ""
	}
	return oneOf(m, branches...)
}

func (m *model) conflictsWithTrunk(branch string) bool {
	return m.try("git merge-tree --write-tree main "+branch).code != 0
}

// destroyWork throws edits or commits away, as a careless agent would.
func (m *model) destroyWork() {
	if tree, found := m.pickWorktree(checkoutState.hasFolder); found {
		m.workIn(tree, "reset or clean", oneOf(m, "git reset -q --hard", "git reset -q --hard main", "git clean -qfd", "git reset -q --hard; git clean -qfdx"))
	}
}

func (m *model) deleteFolder() {
	if tree, found := m.pickWorktree(checkoutState.hasFolder); found {
		m.step("rm -rf "+tree.path(), exitDone)
		m.counts.add("user: rm -rf", 1)
		m.observe()
	}
}

func (m *model) collectGarbage() {
	m.step(collectGarbageNow, exitDone)
	m.counts.add("user: gc", 1)
}
