package migrate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

// Format 1 had these files in a rescue's folder. The first two are now keys of the
// manifest, and the third is now part of the list of dropped files.
const (
	securedFile    = "secured.json"
	refsResetFile  = "refs-reset"
	thinnedLFSFile = "thinned-lfs.json"
)

// manifest has the keys that the migration changes. Saving it keeps the others.
type manifest struct {
	removedBranch
	Packed    json.RawMessage `json:"packed,omitempty"`
	RefsReset bool            `json:"refs_reset,omitempty"`
	// Partial tells a restore to check out the files that the rescue lacks.
	Partial bool `json:"partial,omitempty"`
}

// thinFile is a file that was dropped from a rescue because git or LFS has its bytes.
type thinFile struct {
	Path     []byte `json:"path"`
	OID      string `json:"oid"`
	Mode     uint32 `json:"mode"`
	Modified string `json:"modified"`
	InLFS    bool   `json:"lfs,omitempty"`
}

var (
	// An older build cannot read version 2, so its background process leaves a converted entry alone.
	manifestFormat = record.Format[manifest]{Version: 2, Mode: 0o600}
	securedFormat  = record.Format[json.RawMessage]{Version: 1}
	thinFormat     = record.Format[[]thinFile]{Version: 1, Mode: 0o600}
)

func (m migration) convertRescues(ctx context.Context) error {
	// An older build's background process may still move entries. The folders are visited in the
	// order in which an entry becomes a rescue, so no rescue is missed.
	for _, area := range []string{"staging", "trash", "rescues"} {
		ids, err := disk.List(filepath.Join(m.w.State.Dir, area))
		if err != nil {
			return err
		}
		for _, id := range ids {
			if err := m.convertEntry(ctx, filepath.Join(m.w.State.Dir, area, id)); err != nil {
				return fmt.Errorf("%s: %w", id, err)
			}
		}
	}
	return nil
}

func (m migration) convertEntry(ctx context.Context, dir string) error {
	path := filepath.Join(dir, "manifest.json")
	if !disk.Exists(path) {
		return nil
	}
	held, err := lease.Wait(ctx, filepath.Join(dir, "lock"))
	if errors.Is(err, lease.ErrGone) {
		return nil
	}
	if err != nil {
		return err
	}
	defer held.Release()
	stored, found, err := manifestFormat.Load(path)
	if isUnreadable(err) {
		return nil
	}
	if !found {
		return err
	}

	// If this file is damaged, the rescue counts as not packed, and a later step packs it again.
	packed, isPacked, err := securedFormat.Load(filepath.Join(dir, securedFile))
	if err != nil && !isUnreadable(err) {
		return err
	}
	if isPacked {
		stored.Packed = packed
	}
	var refs rescue.Refs
	_ = json.Unmarshal(stored.Packed, &refs) // Without the reflog, the branch only belongs to no task.
	stored.convert(refs.BranchLog)
	stored.RefsReset = stored.RefsReset || disk.Exists(filepath.Join(dir, refsResetFile))
	if err := joinThinLists(dir); isUnreadable(err) {
		stored.Partial = true
	} else if err != nil {
		return err
	}
	if err := manifestFormat.Save(path, stored); err != nil {
		return err
	}
	m.w.Step("manifest converted")
	if err := removeAll(dir, securedFile, refsResetFile, thinnedLFSFile); err != nil {
		return err
	}
	admin := filepath.Join(dir, "admin")
	if err := removeAll(admin, setUpListFile); err != nil { // A restored worktree belongs to no task.
		return err
	}
	return m.convertAdmin(admin)
}

// joinThinLists merges the list of dropped LFS files into the list of all dropped files.
func joinThinLists(dir string) error {
	inLFS, found, err := thinFormat.Load(filepath.Join(dir, thinnedLFSFile))
	if !found {
		return err
	}
	path := filepath.Join(dir, "thinned.json")
	files, _, err := thinFormat.Load(path)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(file thinFile) bool { return file.InLFS }) // An earlier try has added those.
	for _, file := range inLFS {
		file.InLFS = true
		files = append(files, file)
	}
	return thinFormat.Save(path, files)
}

// rescueRefs is where the first release kept a ref for each rescue. A mirror push would send these refs.
const rescueRefs = "refs/activework/rescues/"

// replaceRescueRefs replaces each rescue's ref with a hold. A later step packs what the hold keeps.
func (m migration) replaceRescueRefs(ctx context.Context) error {
	refs, err := m.w.Repo.Refs(ctx, rescueRefs)
	if err != nil {
		return err
	}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		id := strings.TrimPrefix(ref, rescueRefs)
		if !m.w.Rescues.Has(id) {
			m.w.Log.Warn(ref+" keeps the commits of a rescue whose files are gone",
				problem.Shell("look at them", "git", "log", ref), problem.Shell("let them go", "git", "update-ref", "-d", ref))
			continue
		}
		if err := m.w.Holds.HoldCommit(ctx, hold.Label{Kind: hold.Rescue, ID: id}, refs[ref].OID); err != nil {
			return err
		}
		m.w.Step("rescue held")
		if err := m.w.Repo.DropOwnRef(ctx, ref); err != nil {
			return err
		}
	}
	return nil
}
