package board

import "slices"

// Task is a task that some clone has run to its end.
type Task struct {
	ID string `yaml:"id" json:"id"`
	// Hash identifies the version of the spec that was run. EarlierHashes has the shortened hashes of the
	// versions that were run before it.
	Hash          string   `yaml:"hash" json:"hash"`
	EarlierHashes []string `yaml:"outdates,omitempty,flow" json:"outdates,omitempty"`
	Failed        bool     `yaml:"failed,omitempty" json:"failed,omitempty"`
	// Branch is the branch that was pushed, and Tip is its commit. If Branch is "", Tip is a commit of
	// trunk that has the work.
	Branch string `yaml:"branch,omitempty" json:"branch,omitempty"`
	Tip    string `yaml:"tip,omitempty" json:"tip,omitempty"`
	Run    string `yaml:"run" json:"run"`
	Holder `yaml:",inline"`
}

// These limit EarlierHashes.
const (
	maxEarlierHashes = 10
	shortHashLength  = 12
)

func shortHash(hash string) string { return hash[:min(len(hash), shortHashLength)] }

func (t Task) same(other Task) bool {
	return t.ID == other.ID && t.Run == other.Run && t.Failed == other.Failed && t.Tip == other.Tip
}

// Completes reports whether the task has succeeded with the version of the spec that has this hash.
func (t Task) Completes(hash string) bool { return t.ID != "" && t.Hash == hash && !t.Failed }

// Supersedes reports whether a clone's version of the spec is older than the version that was run.
// That is never so for the clone that ran the task: if it has an older version now, it went back on
// purpose.
func (t Task) Supersedes(hash, clone string) bool {
	return t.Clone != clone && slices.Contains(t.EarlierHashes, shortHash(hash))
}

// LeavesNothingToRun reports whether a clone has no need to run its version of the spec, because that version or
// a newer one has been run. Retry is the id of a failed run that the clone wants to repeat, or "".
func (t Task) LeavesNothingToRun(hash, clone, retry string) bool {
	return t.Hash == hash && (!t.Failed || t.Run != retry) || t.Supersedes(hash, clone)
}

// TaskNamed returns the record of a task, which is empty if there is none.
func (b Board) TaskNamed(id string) Task {
	for _, task := range b.Tasks {
		if task.ID == id {
			return task
		}
	}
	return Task{}
}

// PutTask records a task, in place of any earlier run of it.
func (b *Board) PutTask(task Task) {
	if earlier := b.TaskNamed(task.ID); earlier.ID != "" {
		before := slices.Concat(earlier.EarlierHashes, []string{shortHash(earlier.Hash)})
		before = slices.DeleteFunc(before, func(hash string) bool { return hash == shortHash(task.Hash) })
		task.EarlierHashes = before[max(0, len(before)-maxEarlierHashes):]
	}
	b.Tasks = slices.DeleteFunc(b.Tasks, func(other Task) bool { return other.ID == task.ID })
	b.Tasks = append(b.Tasks, task)
}
