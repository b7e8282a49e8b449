package doctor

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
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

// byAnyChange is the fix for what every transaction mends as it begins or commits.
func byAnyChange(context.Context, *txn.Tx) error { return nil }

// Fixable reports whether doctor --fix would repair it.
func (f *Finding) Fixable() bool { return f.fix != nil }

func (f *Finding) hint(hints ...problem.Hint) *Finding {
	f.Hints = append(f.Hints, hints...)
	return f
}

func (f *Finding) fixedBy(repair fix) { f.fix = repair }

// diagnosis collects findings about one view.
type diagnosis struct {
	*view.View
	findings []*Finding
}

func (d *diagnosis) problem(code Code, format string, args ...any) *Finding {
	finding := &Finding{Code: code, Message: fmt.Sprintf(format, args...)}
	d.findings = append(d.findings, finding)
	return finding
}

func (d *diagnosis) note(code Code, format string, args ...any) *Finding {
	finding := d.problem(code, format, args...)
	finding.Note = true
	return finding
}

func diagnose(ctx context.Context, v *view.View) ([]*Finding, error) {
	d := &diagnosis{View: v}
	checks := []func(context.Context) error{
		d.checkJournal, d.checkHusks, d.checkWorktrees, d.checkLocks, d.checkClaims, d.checkClaimsFile,
		d.checkFolders, d.checkSettings, d.checkRecords, d.checkRescues, d.checkKept, d.checkSpares,
	}
	for _, check := range checks {
		if err := check(ctx); err != nil {
			return d.findings, err
		}
	}
	return d.findings, nil
}
