package operations

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
)

// Finding is a disagreement between the claims file, git and the disk.
type Finding struct {
	Code, Message string
	Hints         []problem.Hint
	// Note marks something that is worth knowing but is not wrong.
	Note  bool
	Fixed bool

	// fix repairs it under the lock. It is nil if a person must decide.
	fix func(ctx context.Context, tx *tx) error
}

// Fixable reports whether doctor --fix would repair it.
func (f Finding) Fixable() bool { return f.fix != nil }

// byAnyChange is the fix for what every change mends as it begins or commits.
func byAnyChange(context.Context, *tx) error { return nil }

// Doctor explains what disagrees. With fix it repairs what it safely can, and
// returns those findings first.
func (w *Workspace) Doctor(ctx context.Context, fix bool) ([]Finding, error) {
	var fixed []Finding
	v, err := w.look(ctx)
	// The claims file and the ledger may both be damaged.
	for problem.Is(err, problem.ClaimsDamaged) || problem.Is(err, problem.StateDamaged) {
		finding := Finding{Code: string(problem.From(err).Code), Message: err.Error(), Fixed: fix, fix: byAnyChange}
		if !fix {
			return []Finding{finding}, nil
		}
		if len(fixed) == 2 {
			return fixed, err
		}
		aside, asideErr := w.setAside(ctx)
		if asideErr != nil {
			return fixed, asideErr
		}
		finding.Message += "; it is kept as " + aside
		fixed = append(fixed, finding)
		v, err = w.look(ctx)
	}
	if err != nil {
		return fixed, err
	}
	findings, err := v.diagnose(ctx)
	if err != nil || !fix {
		return findings, err
	}
	repaired, err := w.repair(ctx, findings)
	if fixed = append(fixed, repaired...); err != nil {
		return fixed, err
	}
	if v, err = w.look(ctx); err != nil {
		return fixed, err
	}
	findings, err = v.diagnose(ctx)
	for i := range findings {
		findings[i].fix = nil // It was tried.
		fixed = slices.DeleteFunc(fixed, func(f Finding) bool { return f.Message == findings[i].Message })
	}
	return append(fixed, findings...), err
}

// setAside moves away whichever file is still damaged once we hold the lock.
func (w *Workspace) setAside(ctx context.Context) (path string, err error) {
	err = w.locked(ctx, func(ctx context.Context) error {
		_, err := w.look(ctx)
		switch {
		case problem.Is(err, problem.ClaimsDamaged):
			path, err = w.claims.SetAside(ctx, time.Now())
		case problem.Is(err, problem.StateDamaged):
			path, err = w.state.SetAside(filepath.Join(w.state.Dir, "state.json"))
		}
		return err
	})
	return path, err
}

// repair diagnoses again under the lock, and applies the fixes. One repair can
// uncover another, as when a relinked worktree's claim has the old path.
func (w *Workspace) repair(ctx context.Context, seen []Finding) ([]Finding, error) {
	fixed := slices.DeleteFunc(slices.Clone(seen), func(f Finding) bool { return !f.Fixable() })
	for range 2 {
		err := w.change(ctx, func(tx *tx) error {
			findings, err := tx.diagnose(ctx)
			for _, f := range findings {
				if !f.Fixable() {
					continue
				}
				if err := f.fix(ctx, tx); err != nil {
					w.log.Warn(fmt.Sprintf("cannot repair (%s): %v", f.Message, err))
				} else if !slices.ContainsFunc(fixed, func(done Finding) bool { return done.Message == f.Message }) {
					fixed = append(fixed, f)
				}
			}
			if err != nil {
				return err
			}
			return tx.pruneLedger(ctx)
		})
		if err != nil {
			return nil, err
		}
	}
	if err := w.vault.Reap(ctx, rescue.ReapOptions{Wait: true}); err != nil {
		w.log.Warn(err.Error())
	}
	for i := range fixed {
		fixed[i].Fixed = true
	}
	return fixed, nil
}
