package doctor

import (
	"context"

	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/problem"
)

// Code names a kind of finding. Programs read it, so a value never changes.
type Code string

// The kinds of finding.
const (
	BranchMissing Code = "branch_missing"
	Broken        Code = "broken"
	ClaimLost     Code = "claim_lost"
	ClaimPath     Code = "claim_path"
	ClaimsDamaged Code = "claims_damaged"
	Duplicate     Code = "duplicate"
	HolderDead    Code = "holder_dead"
	Husk          Code = "husk"
	Interrupted   Code = "interrupted"
	LockMissing   Code = "lock_missing"
	LockStale     Code = "lock_stale"
	Locked        Code = "locked"
	Inherited     Code = "inherited"
	Misnamed      Code = "misnamed"
	ClaimUnclear  Code = "claim_unclear"
	Missing       Code = "missing"
	Moved         Code = "moved"
	NewerRecord   Code = "newer_record"
	NoTrunk       Code = "no_trunk"
	NoWorktree    Code = "no_worktree"
	Registry      Code = "registry"
	RescueDamaged Code = "rescue_damaged"

	CheckpointDamaged Code = "checkpoint_damaged"
	OverBudget        Code = "over_budget"
	Pruned            Code = "pruned"

	Shadowed         Code = "shadowed"
	SkipWorktree     Code = "skip_worktree"
	SpareFailed      Code = "spare_failed"
	SpareKept        Code = "spare_kept"
	Spares           Code = "spares"
	StateDamaged     Code = "state_damaged"
	SharedUnreadable Code = "shared_unreadable"
	RefRefused       Code = "ref_refused"
	ReadOnly         Code = "read_only"
	Clash            Code = "clash"
	Trash            Code = "trash"
	Space            Code = "space"
	Unheld           Code = "unheld"
	Unregistered     Code = "unregistered"
	Unverified       Code = "unverified"
)

// Finding is a disagreement between the claims file, git and the disk.
type Finding struct {
	Code    Code
	Message string
	Hints   []problem.Hint
	// Note marks something that is worth knowing but is not wrong.
	Note  bool
	Fixed bool
	// fix is nil if a person must decide.
	fix fix
}

// fix repairs a finding under the lock.
type fix func(context.Context, *txn.Tx) error

// anyTransaction is the fix that does nothing, for what every transaction repairs as it begins or commits.
func anyTransaction(context.Context, *txn.Tx) error { return nil }

// Fixable reports whether doctor --fix would repair it.
func (f *Finding) Fixable() bool { return f.fix != nil }

func (f *Finding) hint(hints ...problem.Hint) *Finding {
	f.Hints = append(f.Hints, hints...)
	return f
}

func (f *Finding) fixedBy(repair fix) { f.fix = repair }
