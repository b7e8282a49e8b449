package board

import "slices"

// Task is a task that some clone has run to its end.
type Task struct {
	ID string `yaml:"id" json:"id"`
	// Hash is that of the spec that was run, and Outdates has the starts of those that were run before it.
	Hash     string   `yaml:"hash" json:"hash"`
	Outdates []string `yaml:"outdates,omitempty,flow" json:"outdates,omitempty"`
	Failed   bool     `yaml:"failed,omitempty" json:"failed,omitempty"`
	// Branch has been pushed, at Tip. If there is no branch, Tip is a commit of trunk that has the work.
	Branch string `yaml:"branch,omitempty" json:"branch,omitempty"`
	Tip    string `yaml:"tip,omitempty" json:"tip,omitempty"`
	Run    string `yaml:"run" json:"run"`
	Holder `yaml:",inline"`
}

// These bound Outdates.
const (
	mostOutdated    = 10
	shortHashLength = 12
)

func shortHash(hash string) string { return hash[:min(len(hash), shortHashLength)] }

func (t Task) same(other Task) bool {
	return t.ID == other.ID && t.Run == other.Run && t.Failed == other.Failed && t.Tip == other.Tip
}

// Completes reports whether this is a success with that version of the spec.
func (t Task) Completes(hash string) bool { return t.ID != "" && t.Hash == hash && !t.Failed }

// Supersedes reports whether a clone's version of the spec was run before this one.
// The clone that ran this one cannot be behind: it has gone back on purpose.
func (t Task) Supersedes(hash, clone string) bool {
	return t.Clone != clone && slices.Contains(t.Outdates, shortHash(hash))
}

// Settles reports whether this leaves a clone nothing to run. Retry is a failed run that does not count.
func (t Task) Settles(hash, clone, retry string) bool {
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
		before := slices.Concat(earlier.Outdates, []string{shortHash(earlier.Hash)})
		before = slices.DeleteFunc(before, func(hash string) bool { return hash == shortHash(task.Hash) })
		task.Outdates = before[max(0, len(before)-mostOutdated):]
	}
	b.Tasks = slices.DeleteFunc(b.Tasks, func(other Task) bool { return other.ID == task.ID })
	b.Tasks = append(b.Tasks, task)
}
