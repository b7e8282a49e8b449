package checkpoint

import (
	"context"
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// OverlayOptions say how much of a checkpoint goes on top of a rebuilt checkout.
type OverlayOptions struct {
	// WithIndex also brings back the checkpoint's index and paused operation, if HEAD is the same.
	WithIndex bool
}

// Overlay returns the state of a checkout that was just rebuilt, with the unsaved
// work of a checkpoint on top. A file that was committed or staged after the
// checkpoint stays as it is, and is listed as superseded.
func (r *Reading) Overlay(ctx context.Context, saved *State, opts OverlayOptions) (to *State, superseded []string, err error) {
	committed, err := r.store.committed(ctx, r.checkout, saved.Head)
	if err != nil {
		return nil, nil, err
	}
	now, staged, base := byPath(r.Index), byPath(saved.Index), byPath(committed)
	untouched := func(path Path) bool {
		return sameContent(now[string(path)], staged[string(path)]) || sameContent(now[string(path)], base[string(path)])
	}
	to = &State{Position: r.Position, Index: r.Index, Paused: r.Paused}
	if opts.WithIndex && r.Position == saved.Position {
		to.Index = saved.Index
		to.Paused = saved.Paused
	}
	files := r.filesByPath()
	savedFiles := saved.filesByPath()
	for path := range files {
		_, wasThere := savedFiles[path]
		wasTracked := staged[string(path)] != nil || base[string(path)] != nil
		if !wasThere && wasTracked && untouched(path) && !saved.leavesOut(path) {
			delete(files, path)
		}
	}
	for _, file := range saved.Files {
		inBase := base[string(file.Path)]
		switch {
		case untouched(file.Path):
			files[file.Path] = file
		case files[file.Path].OID != file.OID && (inBase == nil || inBase[0].OID != file.OID):
			superseded = append(superseded, string(file.Path))
		}
	}
	to.Files = slices.Collect(maps.Values(files))
	return to, superseded, nil
}

// sameContent compares the index entries of one path, whatever their flags.
func sameContent(a, b []git.IndexEntry) bool {
	return slices.EqualFunc(a, b, func(x, y git.IndexEntry) bool { return x.OID == y.OID && x.Mode == y.Mode && x.Stage == y.Stage })
}
