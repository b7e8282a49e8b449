//go:build unix

package tests

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/keep/chunks"
)

// promises is the work that must never be lost. A sequence is too short for any to expire or be thinned out.
type promises struct {
	// commits holds every commit that a branch or a HEAD was at, and the number of the step that made it.
	commits map[objectID]int
	// checkpoints holds the state that each checkpoint was taken of, by its id.
	checkpoints map[string]checkoutState
	// removed holds the worktrees that went with uncommitted or ignored files, until they are restored.
	removed []checkoutState
}

func newPromises() promises {
	return promises{commits: map[objectID]int{}, checkpoints: map[string]checkoutState{}}
}

func (m *model) promiseCommit(commit objectID) {
	if _, known := m.commits[commit]; !known {
		m.commits[commit] = len(m.steps)
	}
}

// promiseRemoved notes a worktree that one of our commands has removed. Its commits are promised already.
func (m *model) promiseRemoved(tree checkoutState) {
	if tree.isDirty() || len(tree.ignored) > 0 {
		m.removed = append(m.removed, tree)
	}
}

// noteRestored ends the promise that a restored worktree fulfils. Its files are the user's to destroy again.
func (m *model) noteRestored(tree checkoutState) {
	if i := slices.IndexFunc(m.removed, tree.equalsRescue); i >= 0 {
		m.removed = slices.Delete(m.removed, i, i+1)
		m.counts.add("recovered: rescues", 1)
	}
}

// promiseCheckpoints notes that a worktree's new checkpoints hold the state that
// it had before the last command. With mustBeSaved, some checkpoint has to.
func (m *model) promiseCheckpoints(before checkoutState, mustBeSaved bool) {
	saved := false
	for _, id := range m.checkpointsOf(before) {
		if _, known := m.checkpoints[id]; !known {
			m.checkpoints[id] = before
		}
		saved = saved || before.equalsCheckpoint(m.checkpoints[id])
	}
	if mustBeSaved && !saved {
		m.t.Fatalf("no checkpoint was taken of %s", before)
	}
}

// checkAtCheckpoint fails unless a worktree is exactly as it was when a checkpoint was taken.
func (m *model) checkAtCheckpoint(tree checkoutState, id string) {
	if want := m.checkpoints[id]; !tree.equalsCheckpoint(want) {
		m.t.Fatalf("the checkpoint %s came back changed\nwant: %s\n got: %s", id, want, tree)
	}
}

// checkStored fails if a promised commit or file is not safe from git gc, in the private store or in a rescue's folder.
func (m *model) checkStored() {
	stored := parseObjectIDs(m.run("git rev-list --objects --no-object-names --all --reflog"))
	lost := m.commitsMissingFrom(stored)
	m.addPrivateStore(stored)
	for id, saved := range m.checkpoints {
		lost = append(lost, filesMissingFrom(stored, "the checkpoint "+id, saved.index, saved.files)...)
	}
	for _, file := range m.readFolder(m.repo+"/.git/activework/rescues", "node_modules") {
		stored[file.blob] = true
	}
	for _, tree := range m.removed {
		lost = append(lost, filesMissingFrom(stored, "the removed worktree "+tree.name, tree.index, tree.files, tree.ignored)...)
	}
	m.failIfAny("no longer stored", lost)
}

// addPrivateStore adds the id of each chunk's bytes. The model's files are small enough for one chunk each.
func (m *model) addPrivateStore(stored map[objectID]bool) {
	paths, _ := filepath.Glob(m.repo + "/.git/activework/private/*/chunks/*/[0-9a-f]*")
	for _, path := range paths {
		var content bytes.Buffer
		store := chunks.Store{Dir: filepath.Dir(filepath.Dir(path))}
		if store.Copy(&content, chunks.Content{chunks.ID(filepath.Base(path))}) == nil {
			stored[blobOf(content.Bytes())] = true
		}
	}
}

func parseObjectIDs(listing string) map[objectID]bool {
	ids := map[objectID]bool{}
	for id := range strings.FieldsSeq(listing) {
		ids[objectID(id)] = true
	}
	return ids
}

func (m *model) commitsMissingFrom(found map[objectID]bool) []string {
	var missing []string
	for commit, step := range m.commits {
		if !found[commit] {
			missing = append(missing, fmt.Sprintf("the commit %.7s, made in step %d", commit, step))
		}
	}
	return missing
}

func filesMissingFrom(found map[objectID]bool, owner string, sets ...fileSet) []string {
	var missing []string
	for _, files := range sets {
		for path, file := range files {
			if !found[file.blob] {
				missing = append(missing, fmt.Sprintf("%s (%.7s) of %s", path, file.blob, owner))
			}
		}
	}
	return missing
}

func (m *model) failIfAny(trouble string, lost []string) {
	if len(lost) > 0 {
		slices.Sort(lost)
		m.t.Fatalf("%s after step %d:\n%s", trouble, len(m.steps), strings.Join(slices.Compact(lost), "\n"))
	}
}
