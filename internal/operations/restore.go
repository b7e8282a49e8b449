package operations

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
)

// restoration is the intent to bring a rescue back.
type restoration struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	rescue.Place
}

// Restored is what came back.
type Restored struct {
	Name string
	// Path is "" if only a branch came back.
	Path, Branch string
	Saved        []string
	// Older counts the rescues of the same name that are left.
	Older int
}

// Rescues lists the rescues, newest first. Trash may still turn out to be one,
// so that is settled first.
func (w *Workspace) Rescues(ctx context.Context) ([]*rescue.Entry, error) {
	if err := w.vault.Reap(ctx, rescue.ReapOptions{Wait: true, JudgeOnly: true}); err != nil {
		w.log.Warn(err.Error())
	}
	entries, err := w.vault.List()
	if err != nil {
		w.log.Warn(err.Error(), problem.Run("details", "doctor"))
	}
	return entries, context.Cause(ctx)
}

// RescueNames lists the names of the rescues, without waiting for anything.
func (w *Workspace) RescueNames() []string {
	entries, _ := w.vault.List()
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Restore brings back the newest rescue with this name, branch or id, under
// the name as if that is not "". It never overwrites anything.
func (w *Workspace) Restore(ctx context.Context, name, as string) (result Restored, err error) {
	if as != "" {
		if err := CheckName(as); err != nil {
			return result, err
		}
	}
	v, _, err := w.settle(ctx, false)
	if err != nil {
		return result, err
	}
	if i := slices.IndexFunc(v.resumed, func(r *restoration) bool { return r.Name == cmp.Or(as, name) }); i >= 0 {
		return Restored{Name: v.resumed[i].Name, Path: v.resumed[i].Path, Branch: v.resumed[i].Branch}, nil
	}
	matching, err := w.rescuesNamed(ctx, name)
	if len(matching) == 0 {
		return result, cmp.Or(err, error(problem.New(problem.Failed, problem.NotFound, "there is no rescue named %q", name).Hint(problem.Run("list them", "restore"))))
	}
	// Files written into a husk belong on top of the worktree that was there.
	newest := matching[0]
	together := slices.DeleteFunc(slices.Clone(matching), func(e *rescue.Entry) bool {
		if newest.After == "" || e.Kind == rescue.Files {
			return e != newest && (e.After == "" || e.After != newest.After)
		}
		return e.ID != newest.After || len(v.named(cmp.Or(as, newest.Name))) > 0
	})
	result = Restored{Name: cmp.Or(as, newest.Name), Older: len(matching) - len(together)}
	for _, entry := range slices.Backward(together) {
		if err := w.restoreOne(ctx, entry, as, &result); err != nil {
			return result, err
		}
	}
	return result, nil
}

func (w *Workspace) rescuesNamed(ctx context.Context, name string) ([]*rescue.Entry, error) {
	entries, err := w.Rescues(ctx)
	for _, matches := range []func(*rescue.Entry) bool{
		func(e *rescue.Entry) bool { return e.Name == name || e.ID == name },
		func(e *rescue.Entry) bool {
			return e.Branch == name || e.Branch == w.branchFor(name) || e.Path == disk.Real(disk.Abs(w.opts.Dir, name))
		},
	} {
		if slices.ContainsFunc(entries, matches) {
			return slices.DeleteFunc(entries, func(e *rescue.Entry) bool { return !matches(e) }), err
		}
	}
	return nil, err
}

func (w *Workspace) restoreOne(ctx context.Context, entry *rescue.Entry, as string, result *Restored) error {
	gone := problem.New(problem.Failed, problem.NotFound, "the rescue of %s was restored or dropped just now", entry.Name)
	release, held, err := entry.Hold(ctx)
	if !held {
		return cmp.Or(err, error(gone))
	}
	defer w.reapLater(ctx)
	defer release()
	if entry.Kind == rescue.Files {
		if err := w.homeForFiles(ctx, result); err != nil {
			return err
		}
	}
	v, err := w.look(ctx)
	if err != nil {
		return err
	}
	if _, err := v.planRestore(ctx, entry, as, result.Path); err != nil {
		return err
	}
	if err := entry.Refill(ctx); err != nil {
		return err
	}
	return w.change(ctx, func(tx *tx) error {
		ctx := context.WithoutCancel(ctx)
		if current, err := w.vault.Find(entry.ID); current == nil {
			return cmp.Or(err, error(gone))
		}
		plan, err := tx.planRestore(ctx, entry, as, result.Path)
		if err != nil {
			return err
		}
		result.Path, result.Branch = plan.Path, cmp.Or(plan.Branch, result.Branch)
		result.Saved = append(result.Saved, entry.Saved...)
		return tx.restore(ctx, entry, plan)
	})
}

// homeForFiles finds or makes the worktree that stray files go back into.
func (w *Workspace) homeForFiles(ctx context.Context, result *Restored) error {
	if result.Path != "" {
		return nil
	}
	site, err := w.Locate(ctx, result.Name, LocateOptions{Command: "restore"})
	if problem.Is(err, problem.NotFound) {
		var created Created
		if created, err = w.Create(ctx, result.Name, CreateOptions{}); err == nil {
			site = created.Site
			_, err = w.Release(ctx, result.Name, ReleaseOptions{})
		}
	}
	result.Path, result.Branch = site.Path, site.Branch
	return err
}

// planRestore picks the place for a rescue, and checks that it is free.
func (v *view) planRestore(ctx context.Context, entry *rescue.Entry, as, home string) (*restoration, error) {
	w := v.w
	plan := &restoration{ID: entry.ID, Name: cmp.Or(as, entry.Name), Place: rescue.Place{Path: home}}
	taken := func(err error) error {
		refusal := problem.New(problem.Refused, problem.Exists, "Cannot restore %s as %s: %v", entry.Name, plan.Name, err)
		return refusal.Hint(problem.Run("use another name", "restore", entry.Name, "--as", plan.Name+"-restored"))
	}
	if entry.Kind == rescue.Files {
		if t := v.byPath[home]; t != nil && len(t.held) > 0 && w.foreign(v, t.held[0]) {
			return nil, taken(fmt.Errorf("%s has claimed that worktree", t.held[0].Owner))
		}
		return plan, nil
	}
	if plan.Branch = entry.Branch; as != "" && entry.Branch != "" {
		plan.Branch = w.branchFor(as)
	}
	if plan.Branch != "" {
		tip, err := w.repo.Commit(ctx, git.Heads+plan.Branch)
		if err != nil {
			return nil, err
		}
		if tip != "" && tip != entry.Tip {
			return nil, taken(fmt.Errorf("the branch %s is at another commit now", plan.Branch))
		}
	}
	if entry.Kind == rescue.Branch {
		return plan, nil
	}
	plan.Path = entry.Path
	if rel, inside := disk.Below(entry.Root, entry.Path); inside {
		plan.Path = filepath.Join(w.repo.Root, rel) // The repository may have moved.
	}
	if as != "" {
		plan.Path = disk.Real(w.pathFor(as))
	}
	if len(v.byID[plan.Name]) > 0 && v.byID[plan.Name][0].tree != nil {
		return nil, taken(fmt.Errorf("that name is in use at %s", v.byID[plan.Name][0].tree.Path))
	}
	if err := cmp.Or(v.checkRoom(plan.Path), v.branchFree(plan.Branch)); err != nil {
		return nil, taken(err)
	}
	id := filepath.Base(entry.Admin)
	if as != "" {
		id = filepath.Base(plan.Path)
	}
	plan.Admin = filepath.Join(w.repo.Registry(), id)
	for i := 1; disk.Exists(plan.Admin); i++ {
		plan.Admin = filepath.Join(w.repo.Registry(), id+strconv.Itoa(i))
	}
	return plan, nil
}
