package migrate

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/record"
)

// removedBranch has the keys of a manifest that describe its branch.
type removedBranch struct {
	// Entry is format 1's.
	Entry    *oldBranch    `json:"managed,omitempty"`
	Settings git.Settings  `json:"branch_config,omitempty"`
	Record   *state.Branch `json:"branch_record,omitempty"`
}

// convert makes the record from the entry and the old settings, and reports whether there were any.
// The parent is known only by its name until the branch is restored.
func (b *removedBranch) convert(reflog []git.LogEntry) bool {
	if b.Entry == nil && !slices.ContainsFunc(b.Settings, isOldBranchKey) {
		return false
	}
	facts := branchFacts{entry: b.Entry, settings: b.Settings, reflog: reflog}
	converted := facts.record()
	footing := &converted.Footing
	for _, old := range facts.ancestors() {
		footing.Parent.Branches = append(footing.Parent.Branches, state.Ancestor{Name: old.name})
	}
	if !footing.Parent.IsZero() {
		for _, fork := range facts.forks() {
			footing.MoveTo(fork)
		}
	}
	footing.Parent.Trunk = footing.Parent.IsZero() && converted.Fork != ""
	*b = removedBranch{Settings: slices.DeleteFunc(b.Settings, isOldBranchKey), Record: &converted}
	return true
}

// convertManifest is removedBranch.convert for a manifest that is one item of a list.
func convertManifest(manifest *rescue.Manifest, entry **oldBranch, reflog []git.LogEntry) bool {
	branch := removedBranch{Entry: *entry, Settings: manifest.BranchConfig}
	if !branch.convert(reflog) {
		return false
	}
	manifest.BranchConfig, manifest.Record, *entry = branch.Settings, branch.Record, nil
	return true
}

type oldHistory struct {
	rescue.History
	Entry *oldBranch `json:"managed,omitempty"`
}

var historyFormat = record.Format[[]*oldHistory]{Version: 1, Mode: 0o600}

func (m migration) convertHistory(context.Context) error {
	batches, err := record.IDs(m.w.Rescues.HistoryDir())
	if err != nil {
		return err
	}
	for _, batch := range batches {
		path := filepath.Join(m.w.Rescues.HistoryDir(), batch+".json")
		histories, _, err := historyFormat.Load(path)
		if err != nil { // It is damaged, or it is another user's. Its branch can still be restored.
			continue
		}
		changed := false
		for _, history := range histories {
			changed = history != nil && convertManifest(&history.Manifest, &history.Entry, history.BranchLog) || changed
		}
		if !changed {
			continue
		}
		if err := historyFormat.Save(path, histories); err != nil {
			return err
		}
	}
	return nil
}

// oldRemovals is the part of an intent that has manifests.
type oldRemovals struct {
	Remove []*struct {
		journal.RemoveIntent
		Entry *oldBranch `json:"managed,omitempty"`
	} `json:"remove,omitempty"`
}

var removalsFormat = record.Format[oldRemovals]{Version: intentFormat.Version}

func convertRemovals(path string) error {
	stored, _, err := removalsFormat.Load(path)
	if isUnreadable(err) {
		return nil
	}
	changed := false
	for _, removal := range stored.Remove {
		changed = removal != nil && convertManifest(&removal.Manifest, &removal.Entry, nil) || changed
	}
	if !changed {
		return err
	}
	return removalsFormat.Save(path, stored)
}
