package operations

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/state"
)

// ClaimOptions describe a claim.
type ClaimOptions struct {
	Task    string
	Plan    int
	Feature string
	Files   []string
	// PID is the process whose end releases the claim, or 0.
	PID int
	// Force takes the claim over, and accepts conflicts of scope.
	Force bool
	// Run is the task run that claims. A task's name implies no plan.
	Run string
}

// Claim records a claim on a worktree, or on a name that has none.
func (w *Workspace) Claim(ctx context.Context, name string, opts ClaimOptions) (claim claims.Claim, err error) {
	err = w.change(ctx, func(tx *tx) error {
		picked, err := tx.pick(name, "claim")
		if err != nil {
			return err
		}
		if picked.name == "" && tx.main != nil && w.husk == "" {
			picked = tx.targetOf(tx.main)
		}
		if t := picked.tree; t != nil && picked.name == t.Path {
			picked.name = tx.freeID(t)
		}
		if !picked.found() {
			if err := CheckName(picked.name); err != nil {
				return err
			}
		}
		staked, err := tx.prepareClaim(picked, opts, "claim")
		if err != nil {
			return err
		}
		claim, err = tx.stake(staked, picked.tree)
		return err
	})
	return claim, err
}

// freeID names the claim of a worktree whose own names are ambiguous.
func (v *view) freeID(t *tree) string {
	if t.Branch != "" && len(v.byID[t.Branch]) == 0 {
		return t.Branch
	}
	return strings.Trim(strings.ReplaceAll(t.Path, "/", "-"), "-")
}

// stake is a claim that has passed every check, and the ones it replaces.
type stake struct {
	claims.Claim
	replaces []*held
}

// prepareClaim checks that the caller may claim the target. It changes nothing.
func (v *view) prepareClaim(picked target, opts ClaimOptions, command string) (stake, error) {
	w := v.w
	s := stake{Claim: claims.Claim{ID: picked.name}, replaces: picked.held}
	if picked.tree != nil {
		s.replaces = picked.tree.held
	}
	var reasons []*problem.Error
	force := problem.Run("or take it over", command, picked.name, "--force")
	for _, h := range s.replaces {
		// Agents may share the default owner, so only an explicit one, or being inside, shows that it is the same caller.
		again := h.Owner == w.owner && (w.opts.Owner != "" || command == "claim" && h.tree != nil && h.tree == v.here())
		if s.Claim = h.Claim; again {
			continue
		}
		s.ClaimedAt, s.Identity, s.Run, s.TakenFrom = time.Time{}, occupancy.Identity{}, "", h.Owner
		reasons = append(reasons, problem.New(problem.Refused, guard.Claimed, "%s is already claimed by %s", h.ID, cmp.Or(h.Owner, "someone")).
			Detail("owner", guard.Holder(h.Claim)).Hint(problem.Run("if that work is over", "release", h.ID), force))
	}
	if err := s.apply(w.owner, opts); err != nil {
		return s, err
	}
	for _, other := range v.held {
		if what := s.Conflict(other.Claim); what != "" && !slices.Contains(s.replaces, other) {
			force.Label = "or claim it anyway"
			reasons = append(reasons, problem.New(problem.Refused, guard.Claimed, "%s is already claimed by %s", what, other.ID).
				Detail("owner", guard.Holder(other.Claim)).Hint(problem.Run("if that work is over", "release", other.ID), force))
		}
	}
	if !opts.Force {
		return s, problem.Join(reasons)
	}
	for _, reason := range reasons {
		w.log.Warn(reason.Message + "; claiming it anyway")
	}
	return s, nil
}

// apply sets what the options give, and keeps the rest of an earlier claim.
func (s *stake) apply(owner string, opts ClaimOptions) error {
	s.Owner, s.Task, s.Feature = owner, cmp.Or(opts.Task, s.Task), cmp.Or(opts.Feature, s.Feature)
	s.Plan, s.Run = cmp.Or(opts.Plan, s.Plan), cmp.Or(opts.Run, s.Run)
	if len(s.replaces) == 0 && s.Run == "" {
		s.Plan = cmp.Or(s.Plan, claims.ImpliedPlan(s.ID))
	}
	if len(opts.Files) > 0 {
		s.Files = opts.Files
	}
	if s.TakenFrom == owner {
		s.TakenFrom = ""
	}
	if s.ClaimedAt.IsZero() {
		s.ClaimedAt = time.Now().UTC().Truncate(time.Second)
	}
	if opts.PID != 0 {
		var err error
		if s.Identity, err = occupancy.Identify(opts.PID); err != nil {
			return problem.New(problem.Usage, problem.BadUsage, "--pid: %v", err)
		}
	}
	return nil
}

// stake writes a prepared claim on a worktree, or on none for nil.
func (tx *tx) stake(s stake, t *tree) (claims.Claim, error) {
	for i, h := range s.replaces {
		if tx.forget(h); i < len(s.replaces)-1 { // The last one is updated in place.
			tx.file.Drop(h.Claim)
		}
	}
	if t == nil {
		h := tx.addClaim(tx.file.Put(s.Claim))
		return h.Claim, tx.noteOverlap(len(tx.held) - 1)
	}
	s.Path, s.Branch = t.Path, t.Branch
	h := tx.addClaim(tx.file.Put(s.Claim), t)
	err := t.updateRecord(func(r *state.Worktree) {
		r.Owner, r.Overlapped = s.Owner, len(tx.held) > 1 || r.Overlapped && len(s.replaces) > 0
	})
	return h.Claim, cmp.Or(err, tx.noteOverlap(len(tx.held)-1))
}

// noteOverlap marks the active claims as overlapping, if there are several and
// at most one other than the subject is left. Any larger number comes down to
// that before a guess is possible, so a change among many claims marks none.
func (tx *tx) noteOverlap(others int) error {
	if len(tx.held) < 2 || others > 1 {
		return nil
	}
	for _, h := range tx.held {
		if h.tree != nil && tx.present(h.tree) {
			if err := h.tree.updateRecord(func(r *state.Worktree) { r.Overlapped = true }); err != nil {
				return err
			}
		}
	}
	return nil
}

// present reports whether a worktree is still registered.
func (v *view) present(t *tree) bool { return t.Main || v.byPath[t.Path] == t }

// Transfer passes all claims of one owner to the caller.
func (w *Workspace) Transfer(ctx context.Context, from string) error {
	return w.change(ctx, func(tx *tx) error {
		for _, h := range tx.ownedBy(from) {
			s := stake{h.Claim, []*held{h}}
			s.Owner = w.owner
			if _, err := tx.stake(s, h.tree); err != nil {
				return err
			}
		}
		return nil
	})
}

// Claims returns the active claims, with the path of each one's worktree, or "".
func (w *Workspace) Claims(ctx context.Context) ([]claims.Claim, error) {
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	active := make([]claims.Claim, len(v.held))
	for i, h := range v.held {
		active[i] = h.placed()
	}
	return active, nil
}

// placed returns the claim with the real path of its worktree, if it has one.
func (h *held) placed() claims.Claim {
	claim := h.Claim
	if h.tree != nil {
		claim.Path, claim.Branch = h.tree.Path, cmp.Or(h.tree.Branch, claim.Branch)
	}
	return claim
}
