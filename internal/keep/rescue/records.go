package rescue

import (
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/record"
)

// CheckRecords returns the error of the first record in the entry that a restore
// needs and cannot read. Such a rescue is left whole.
func (e *Entry) CheckRecords() error {
	if _, _, err := thinFormat.Load(e.file(thinList)); err != nil {
		return err
	}
	if _, err := state.LoadWorktree(e.admin()); record.IsNewer(err) { // A damaged one is simply replaced.
		return err
	}
	return nil
}

// ForgetThinning makes a restore check out whatever the index has and the rescue
// lacks, if the list of dropped files is damaged. A file that was deleted on purpose then comes back too.
func (e *Entry) ForgetThinning() error {
	if _, _, err := thinFormat.Load(e.file(thinList)); !record.IsDamaged(err) {
		return nil
	}
	if found, err := e.reload(); !found {
		return err
	}
	e.Partial = true
	return e.save(true)
}
