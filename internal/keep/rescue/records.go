package rescue

import (
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/record"
)

// CheckRecords returns an error if a record that a restore needs cannot be read.
// A restore then leaves the rescue untouched.
func (e *Entry) CheckRecords() error {
	if _, _, err := thinFormat.Load(e.file(thinList)); err != nil {
		return err
	}
	if _, err := state.LoadWorktree(e.admin()); record.IsNewer(err) { // A damaged one is simply replaced.
		return err
	}
	return nil
}

// CheckOutMissingOnRestore repairs a rescue whose list of dropped files is damaged. A restore then checks out
// every file that the index has and the rescue lacks, even a file that was deleted on purpose.
func (e *Entry) CheckOutMissingOnRestore() error {
	if _, _, err := thinFormat.Load(e.file(thinList)); !record.IsDamaged(err) {
		return nil
	}
	if found, err := e.reload(); !found {
		return err
	}
	e.Partial = true
	return e.save()
}
