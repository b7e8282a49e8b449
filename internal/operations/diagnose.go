package operations

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
)

// diagnosis collects findings about one view.
type diagnosis struct {
	*view
	findings []Finding
}

func (d *diagnosis) add(code, format string, args ...any) *Finding {
	d.findings = append(d.findings, Finding{Code: code, Message: fmt.Sprintf(format, args...)})
	return &d.findings[len(d.findings)-1]
}

func (f *Finding) hint(hints ...problem.Hint) *Finding {
	f.Hints = append(f.Hints, hints...)
	return f
}

func (v *view) diagnose(ctx context.Context) ([]Finding, error) {
	d := &diagnosis{view: v}
	for _, check := range []func(context.Context) error{d.journal, d.worktrees, d.locks, d.claimPaths, d.claimsFile, d.folders, d.rescues} {
		if err := check(ctx); err != nil {
			return d.findings, err
		}
	}
	return d.findings, nil
}

func (d *diagnosis) journal(ctx context.Context) error {
	for _, entry := range d.intents {
		if !entry.Alive() {
			d.add("interrupted", "The %s was interrupted", entry.Intent).fix = byAnyChange
		}
	}
	vacant, err := d.vacantHusks(ctx)
	for path := range d.ledger.Husks {
		if slices.Contains(vacant, path) {
			d.add("husk", "%s is left from a removed worktree, and nobody is in it any more", path).fix = byAnyChange
		} else {
			d.add("husk", "%s is left from a removed worktree, and goes once no process is in it", path).Note = true
		}
	}
	return err
}

func (d *diagnosis) worktrees(ctx context.Context) error {
	b, err := d.w.listBranches(ctx)
	if err != nil {
		return err
	}
	if _, _, err := b.start(ctx); problem.Is(err, problem.NoTrunk) {
		d.add("no_trunk", "%v", err)
	}
	for _, t := range d.trees {
		link, why := t.Link()
		switch name := d.nameOf(t); {
		case d.busy(t.Path) != nil:
		case link != git.Linked:
			d.unlinked(ctx, t, link, why)
		case d.unreadableIndex(ctx, t):
			index := filepath.Join(t.Admin, "index")
			d.add(guard.Unverified, "Worktree %s has an index that git cannot read; a new one loses only what was staged", name).
				hint(problem.Shell("set it aside", "mv", index, index+".damaged"), problem.Shell("then rebuild it", "git", "-C", t.Path, "reset", "--quiet"))
		case t.Branch != "" && b.tip(t.Branch) == "" && len(b.refs) > 0:
			d.add("branch_missing", "Worktree %s is on the branch %s, which has no commit: it was deleted, or is an orphan", name, t.Branch).
				hint(problem.Shell("find its last commit", "tail", filepath.Join(t.Admin, "logs", "HEAD")))
		case t.foreignLock():
			d.add(guard.Locked, "Worktree %s has a git lock that is not ours, so it is never removed", name).
				hint(problem.Shell("if the lock is yours", "git", "worktree", "unlock", t.Path)).Note = true
		}
	}
	return nil
}

func (d *diagnosis) unreadableIndex(ctx context.Context, t *tree) bool {
	_, err := d.w.repo.Admin(t.Admin).Index(ctx, "HEAD")
	return err != nil && disk.Exists(filepath.Join(t.Admin, "index"))
}

func (d *diagnosis) unlinked(ctx context.Context, t *tree, link git.Link, why string) {
	name := d.nameOf(t)
	now := d.whereabouts(t)
	switch {
	case now == t.Path:
		d.add("moved", "Worktree %s points to where the repository was before it moved", name).fix = relink(t, now)
	case now != "":
		d.add("moved", "Worktree %s is registered at %s, but is now at %s", name, t.Path, now).fix = relink(t, now)
	case link == git.Broken && d.lostGitFile(ctx, t):
		d.add(guard.Broken, "Worktree %s has lost its .git file", name).fix = relink(t, t.Path)
	case link == git.Broken:
		d.add(guard.Broken, "Worktree %s is registered at %s, but %s", name, t.Path, why).
			hint(problem.Shell("move that away", "mv", t.Path, t.Path+".other"), problem.Run("then unregister it", "release-and-cleanup", name))
	default:
		f := d.add(guard.Missing, "Worktree %s is registered at %s, but the folder is gone", name, t.Path).
			hint(problem.Run("if it is gone for good", "release-and-cleanup", name))
		if len(t.held) == 0 && d.managed(t) && !t.foreignLock() {
			f.fix = unregister(t)
		}
	}
}

// lostGitFile reports whether the folder, which has no ".git", is still the
// worktree: most of the index's files are in it.
func (d *diagnosis) lostGitFile(ctx context.Context, t *tree) bool {
	if disk.Exists(filepath.Join(t.Path, ".git")) || disk.Real(t.Path) != t.Path {
		return false
	}
	index, err := d.w.repo.Admin(t.Admin).Index(ctx)
	present := 0
	for _, entry := range index {
		if entry.SkipWorktree || disk.Exists(filepath.Join(t.Path, entry.Path)) {
			present++
		}
	}
	return err == nil && 2*present > len(index)
}

func relink(t *tree, path string) func(context.Context, *tx) error {
	return func(ctx context.Context, tx *tx) error {
		from := rescue.Place{Path: t.Path, Admin: t.Admin}
		if target, err := git.ReadGitFile(path); err == nil {
			from.Admin = target
		}
		if err := git.Relink(t.Admin, t.Admin, path); err != nil {
			return err
		}
		for _, h := range t.held {
			h.Path = path
			h.Claim = tx.file.Put(h.Claim)
		}
		if err := tx.w.repo.Exclude(path); err != nil {
			return err
		}
		return rescue.RepointModules(ctx, tx.w.repo, from, rescue.Place{Path: path, Admin: t.Admin})
	}
}

// unregister removes a missing worktree as cleanup would, but leaves its branch.
func unregister(t *tree) func(context.Context, *tx) error {
	return func(ctx context.Context, tx *tx) error {
		r := &removal{name: tx.nameOf(t), tree: t, lift: guard.Overrides{Work: true}, spareBranch: true, branch: t.workBranch()}
		var err error
		if r.tip, err = tx.w.repo.Commit(ctx, git.Heads+r.branch); err != nil {
			return err
		}
		tx.inspect(ctx, r)
		var outcome Outcome
		e := execution{cause: "doctor --fix", outcome: &outcome, refused: func(_ *removal, reasons []*problem.Error) { err = problem.Join(reasons) }}
		failed := tx.recheckAndRemove(ctx, e, []*removal{r})
		tx.w.announce(outcome.Rescued)
		return alsoFailed(alsoFailed(err, failed), outcome.Err())
	}
}

func (d *diagnosis) locks(context.Context) error {
	for _, t := range d.trees {
		switch {
		case d.busy(t.Path) != nil:
		case len(t.held) > 0 && !t.held[0].InFile():
			h := t.held[0]
			f := d.add("claim_lost", "Claim %s is in its worktree's lock, but not in the claims file", h.ID)
			f.hint(problem.Run("or, if it is over", "release", h.ID)).fix = func(_ context.Context, tx *tx) error {
				h.Claim = tx.file.Put(h.Claim)
				return nil
			}
		case t.needsLock() && t.mirror == nil:
			d.add("lock_missing", "Claim %s has no git lock, so plain git could remove its worktree", t.held[0].ID).fix = byAnyChange
		case t.mirror != nil && len(t.held) == 0:
			d.add("lock_stale", "Worktree %s still has the git lock of a released claim", d.nameOf(t)).fix = byAnyChange
		}
	}
	return nil
}

func (d *diagnosis) claimPaths(context.Context) error {
	for _, h := range d.held {
		release := problem.Run("if it is over", "release", h.ID)
		switch {
		case h.Path != "" && h.tree == nil:
			d.add("no_worktree", "Claim %s names %s, which is not a worktree", h.ID, h.Path).hint(release)
		case h.Path != "" && !disk.Within(h.tree.Path, disk.Real(disk.Expand(d.w.repo.Root, h.Path))):
			d.add("claim_path", "Claim %s names %s, but its worktree is at %s", h.ID, h.Path, h.tree.Path).fix = func(_ context.Context, tx *tx) error {
				h.Path = h.tree.Path
				h.Claim = tx.file.Put(h.Claim)
				return nil
			}
		case len(d.byID[h.ID]) > 1 && d.byID[h.ID][0] == h:
			d.add("duplicate", "%d claims have the id %s: rename all but one in %s", len(d.byID[h.ID]), h.ID, d.w.claims.Path())
		case h.Dead():
			d.add("holder_dead", "The process of claim %s has ended", h.ID).hint(problem.Run("release it", "cleanup")).Note = true
		}
	}
	return nil
}

func (d *diagnosis) claimsFile(ctx context.Context) error {
	store := d.w.claims
	if older, shadowed := store.Shadowed(); shadowed {
		d.add("shadowed", "%s is ignored, because %s exists: move its claims there", older, store.Path())
	}
	seen, err := store.Visibility(ctx)
	reconcile := func(ctx context.Context, _ *tx) error { return store.Reconcile(ctx) }
	root := d.w.repo.Root
	switch {
	case seen.Hidden && !seen.Differs:
		d.add("skip_worktree", "%s is still marked skip-worktree, though it equals the committed copy", seen.Rel).fix = reconcile
	case seen.Differs && !seen.Hidden && len(d.held) > 0:
		d.add("skip_worktree", "%s holds live claims and could be committed", seen.Rel).fix = reconcile
	case seen.Hidden:
		d.add("skip_worktree", "%s is marked skip-worktree to keep live claims out of commits, so git refuses a pull or switch that changes it. "+
			"That ends when all claims are released. To pull before then:", seen.Rel).hint(
			problem.Shell("unmark it", "git", "-C", root, "update-index", "--no-skip-worktree", seen.Rel),
			problem.Shell("reset it", "git", "-C", root, "checkout", "--", seen.Rel),
			problem.Run("pull, then rebuild claims from locks", "doctor", "--fix")).Note = true
	}
	return err
}

// folders finds what looks like a worktree, or like a registration, but is none.
func (d *diagnosis) folders(context.Context) error {
	repo := d.w.repo
	dir := disk.Real(filepath.Dir(d.w.pathFor("x")))
	names, err := disk.List(dir)
	for _, name := range names {
		path := filepath.Join(dir, name)
		target, err := git.ReadGitFile(path)
		if err == nil && d.byPath[path] == nil && !strings.HasPrefix(name, ".aw-") && disk.Within(repo.Registry(), target) && !disk.Exists(target) {
			d.add("unregistered", "%s was a worktree, but git no longer knows it: save what you need from it, and delete it", path)
		}
	}
	ids, _ := disk.List(repo.Registry())
	for _, id := range ids {
		admin := filepath.Join(repo.Registry(), id)
		if len(d.intents) == 0 && !slices.ContainsFunc(d.trees, func(t *tree) bool { return t.Admin == admin }) && !disk.Exists(filepath.Join(admin, "gitdir")) {
			d.add("registry", "%s does not say where its worktree is", admin).hint(problem.Shell("if you know where", "git", "worktree", "repair", "PATH"))
		}
	}
	return err
}

func (d *diagnosis) rescues(ctx context.Context) error {
	vault := d.w.vault
	refs, err := d.w.repo.Refs(ctx, rescue.RefPrefix)
	if err != nil {
		return err
	}
	for ref := range refs {
		if id := strings.TrimPrefix(ref, rescue.RefPrefix); len(d.intents) == 0 && !vault.Holds(id) {
			d.add("rescue_ref", "%s keeps the commits of a rescue whose files are gone", ref).
				hint(problem.Shell("look at them", "git", "log", ref), problem.Shell("let them go", "git", "update-ref", "-d", ref))
		}
	}
	if _, err := vault.List(); err != nil {
		d.add("rescue_damaged", "A rescue cannot be read, though its files may still be there: %v", err)
	}
	if vault.Pending() {
		d.add("trash", "Removed files are still to be deleted").hint(problem.Run("finish that", "cleanup")).Note = true
	}
	return nil
}
