package trunk

import (
	"maps"
	"path/filepath"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/record"
)

// OwnMerge records a merge by activework that cannot be recognised from content. Either it took only a stacked
// branch's own commits, or it squashed a parent together with its child.
type OwnMerge struct {
	// Tip is the branch's commit. Commit is the commit on trunk that has the branch's work.
	Tip    string `json:"tip"`
	Commit string `json:"commit"`
	// How says how the branch landed, as in "rebased as a1b2c3d".
	How string `json:"how"`
}

var ownMergesFormat = record.Format[map[string]OwnMerge]{Version: 1, Volatile: true}

func (b *Branches) ownMergesPath() string {
	return filepath.Join(b.w.State.Dir, "cache", "merges.json")
}

// NoteOwnMerge remembers a merge for as long as the branch exists. The caller has its turn in the merge queue.
func (b *Branches) NoteOwnMerge(branch string, merge OwnMerge) error {
	merges := map[string]OwnMerge{}
	maps.Copy(merges, b.ownMerges())
	b.merges = merges
	maps.DeleteFunc(merges, func(name string, _ OwnMerge) bool { return b.Tip(name) == "" })
	merges[branch] = merge
	if err := state.MakeDir(filepath.Dir(b.ownMergesPath()), 0o777); err != nil {
		return err
	}
	return ownMergesFormat.Save(b.ownMergesPath(), merges)
}

func (b *Branches) ownMerges() map[string]OwnMerge {
	b.readMerges.Do(func() { b.merges, _, _ = ownMergesFormat.Load(b.ownMergesPath()) }) // Without the file, a branch is only kept longer.
	return b.merges
}

func (m OwnMerge) evidence() landed.Evidence {
	return landed.Evidence{Commit: m.Tip, Proof: m.How, LandedAs: m.Commit}
}
