package operations

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/state"
)

// departure is the intent to take away a worktree, its branch and its claims.
// Everything in it has passed the guards.
type departure struct {
	rescue.Manifest
	DeleteBranch bool   `json:"delete_branch,omitempty"`
	Proof        string `json:"proof,omitempty"`
	// Claims end with it. They go to the history with Commit, unless Forget is set.
	Claims []string `json:"claims,omitempty"`
	Commit string   `json:"commit,omitempty"`
	Forget bool     `json:"forget,omitempty"`

	standing     []string
	callerInside bool
	// dir is where its rescue is kept.
	dir string
}

// moves reports whether the departure has an entry in the rescue store.
func (d *departure) moves() bool { return d.Kind != rescue.Branch || d.IsRescue() }

// depart carries the departures out. One that fails is put back and reported
// in outcome, and the others go on.
func (tx *tx) depart(ctx context.Context, departures []*departure, outcome *Outcome) error {
	w := tx.w
	if len(departures) == 0 {
		return nil
	}
	var configs map[string]git.Settings
	if slices.ContainsFunc(departures, func(d *departure) bool { return d.DeleteBranch }) {
		var err error
		if configs, err = w.repo.BranchConfig(ctx); err != nil {
			return err
		}
	}
	for _, d := range departures {
		d.BranchConfig = configs[d.Branch]
	}
	entry, err := tx.record(intent{Remove: departures})
	if err != nil {
		return fmt.Errorf("nothing was removed: %w", err)
	}
	defer entry.Leave()
	var taken []*departure
	var stuck error
	for _, d := range departures {
		if staged := w.vault.Staged(d.Manifest); d.moves() {
			if err := staged.Take(ctx, d.standing); err != nil {
				outcome.Failures = append(outcome.Failures, fmt.Errorf("%s was not removed: %w", d.Name, err))
				stuck = errors.Join(stuck, staged.PutBack(ctx))
				continue
			}
			w.step("taken")
		}
		taken = append(taken, d)
	}
	if err := errors.Join(stuck, tx.complete(ctx, taken, outcome)); err != nil {
		return err
	}
	return entry.Done()
}

// resumeRemovals completes the departures of a dead command that had passed
// the point of no return, and undoes the others.
func (tx *tx) resumeRemovals(ctx context.Context, departures []*departure) error {
	var taken []*departure
	for _, d := range departures {
		switch staged := tx.w.vault.Staged(d.Manifest); {
		case !d.moves() || staged.Taken():
			taken = append(taken, d)
		case !staged.Published():
			if err := staged.PutBack(ctx); err != nil {
				return err
			}
		}
	}
	var outcome Outcome
	err := tx.complete(ctx, taken, &outcome)
	tx.w.announce(outcome.Rescued)
	return err
}

// announce tells of rescues that were made along the way of another command.
func (w *Workspace) announce(rescued []Rescued) {
	for _, r := range rescued {
		w.log.Info(fmt.Sprintf("Rescued from %s: %s", r.Name, strings.Join(r.Saved, ", ")), problem.Run("bring it back", "restore", r.Name))
	}
}

// announceNews tells of the rescues that the background deletion has made.
func (w *Workspace) announceNews(forGood bool) {
	for _, entry := range w.vault.UnreportedRescues() {
		w.announce([]Rescued{{Name: entry.Name, Saved: entry.Saved}})
		if forGood {
			w.vault.MarkReported(entry.ID)
		}
	}
}

// complete does what follows the move. Every step can be repeated.
func (tx *tx) complete(ctx context.Context, departures []*departure, outcome *Outcome) error {
	w := tx.w
	for _, d := range departures {
		if d.Kind == rescue.Worktree {
			tx.dropTree(d.Path)
		}
		if d.Path != "" && rescue.IsHusk(d.Path) {
			tx.ledger.Husks[d.Path], tx.ledgerDirty = state.Husk{Name: d.Name, Removal: cmp.Or(d.After, d.ID)}, true
		}
		if err := tx.endClaims(d); err != nil {
			return err
		}
	}
	if err := tx.deleteBranches(ctx, departures, outcome); err != nil {
		return err
	}
	if err := tx.commit(ctx); err != nil {
		return err
	}
	for _, d := range departures {
		if staged := w.vault.Staged(d.Manifest); d.moves() {
			if d.Kind == rescue.Branch && !d.DeleteBranch { // The branch stayed after all.
				if err := staged.PutBack(ctx); err != nil {
					return err
				}
				d.Saved = nil
			} else if err := staged.Publish(); err != nil {
				return err
			}
			d.dir = staged.Dir()
			w.step("published")
		}
		d.report(outcome)
	}
	return nil
}

func (tx *tx) endClaims(d *departure) error {
	for _, id := range d.Claims {
		for _, h := range tx.byID[id] {
			switch {
			case h.tree != nil && !h.tree.Main && tx.present(h.tree): // Another claim with the same id.
			case d.Forget:
				tx.file.Drop(h.Claim)
				tx.forget(h)
			default:
				if err := tx.release(d.Commit, h); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (d *departure) report(outcome *Outcome) {
	for _, id := range d.Claims {
		outcome.Released = append(outcome.Released, ReleasedClaim{ID: id})
	}
	removed := Removed{Name: d.Name, Path: d.Path, Husk: len(d.standing) > 0, CallerInside: d.callerInside}
	if d.Missing {
		outcome.Pruned = append(outcome.Pruned, removed)
	} else if d.Kind == rescue.Worktree {
		outcome.Removed = append(outcome.Removed, removed)
	}
	if d.DeleteBranch {
		outcome.Deleted = append(outcome.Deleted, Deleted{d.Branch, d.Tip, cmp.Or(d.Proof, "rescued")})
	}
	if d.IsRescue() {
		outcome.Rescued = append(outcome.Rescued, Rescued{d.Name, d.ID, d.dir, d.Saved})
	}
}
