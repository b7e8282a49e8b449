// Package doctor explains where the claims file, git and the disk disagree, and repairs what needs no
// decision from the user.
//
// Start reading at diagnose, which lists the checks. Examine reports their findings, and Repair
// applies their fixes.
package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/keep/upkeep"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/record"
)

// Examine returns what disagrees. It changes nothing.
func Examine(ctx context.Context, w *workspace.Workspace) ([]*Finding, error) {
	v, err := view.Load(ctx, w)
	if finding := damagedFile(err); finding != nil {
		return []*Finding{finding}, nil
	}
	if record.IsNewer(err) {
		return []*Finding{{Code: NewerRecord, Message: err.Error()}}, nil
	}
	if err != nil {
		return nil, err
	}
	findings, err := diagnose(ctx, v)
	if err != nil {
		return findings, err
	}
	d := &diagnosis{View: v, findings: findings}
	err = d.checkChunks(ctx)
	return d.findings, err
}

// Repair fixes what it safely can. It returns the fixed findings first, and then those that remain.
func Repair(ctx context.Context, w *workspace.Workspace) ([]*Finding, error) {
	fixed, err := setDamagedFilesAside(ctx, w)
	if record.IsNewer(err) {
		return append(fixed, &Finding{Code: NewerRecord, Message: err.Error()}), nil
	}
	if err != nil {
		return fixed, err
	}
	before, err := Examine(ctx, w)
	if err != nil {
		return fixed, err
	}
	// Note the findings now: starting a transaction repairs some of them before applyFixes can see them.
	attempted := view.Select(before, (*Finding).Fixable)
	if slices.ContainsFunc(before, func(finding *Finding) bool { return finding.Code == CheckpointDamaged }) {
		if err := mendCheckpoints(ctx, w); err != nil {
			w.Log.Warn(err.Error())
		}
	}
	// One repair can uncover another, as when a relinked worktree's claim has the old path.
	for range 2 {
		more, err := applyFixes(ctx, w)
		if err != nil {
			return fixed, err
		}
		attempted = append(attempted, except(more, attempted)...)
	}
	if err := upkeep.Finish(ctx, w, upkeep.FinishOptions{Wait: true}); err != nil {
		w.Log.Warn(err.Error())
	}
	remaining, err := Examine(ctx, w)
	for _, finding := range remaining {
		finding.fix = nil // Do not offer a fix that has just failed.
	}
	for _, finding := range except(attempted, remaining) {
		finding.Fixed = true
		fixed = append(fixed, finding)
	}
	return append(fixed, remaining...), err
}

// except returns the findings that are not among the others.
func except(findings, others []*Finding) []*Finding {
	return view.Select(findings, func(finding *Finding) bool {
		return !slices.ContainsFunc(others, func(other *Finding) bool { return other.Message == finding.Message })
	})
}

// applyFixes diagnoses again under the lock, and returns the findings whose fix succeeded.
func applyFixes(ctx context.Context, w *workspace.Workspace) ([]*Finding, error) {
	var applied []*Finding
	err := txn.Change(ctx, w, func(ctx context.Context, tx *txn.Tx) error {
		findings, err := diagnose(ctx, tx.View)
		if err != nil {
			return err
		}
		for _, finding := range view.Select(findings, (*Finding).Fixable) {
			if err := finding.fix(ctx, tx); err != nil {
				w.Log.Warn(fmt.Sprintf("cannot repair (%s): %v", finding.Message, err))
			} else {
				applied = append(applied, finding)
			}
		}
		return tx.ForgetDeletedBranches(ctx)
	})
	return applied, err
}
