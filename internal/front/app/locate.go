package app

import (
	"context"
	"slices"
	"strconv"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/worktree/hook"
)

// Path finds a worktree. The name may be "", and command is the command to suggest if the name is ambiguous.
func (s *Session) Path(ctx context.Context, name, command string) (*api.Location, error) {
	v, tree, err := s.findWorktree(ctx, name, command)
	if err != nil {
		return nil, err
	}
	return &api.Location{Name: v.NameOf(tree), Path: tree.Path, Branch: tree.Branch}, nil
}

// Environment is where a command runs, and the variables that it gets.
type Environment struct {
	Name, Dir string
	Env       []string
}

// Environment returns what exec gives a command in the named worktree.
func (s *Session) Environment(ctx context.Context, name string) (Environment, error) {
	v, tree, err := s.findWorktree(ctx, name, "exec")
	if err != nil {
		return Environment{}, err
	}
	return s.environmentOf(ctx, v, tree)
}

// Environments is Environment for every linked worktree. It skips an unusable worktree with a warning.
func (s *Session) Environments(ctx context.Context) ([]Environment, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	var all []Environment
	for _, tree := range v.Trees {
		if tree.Record().Scratch || v.UnfinishedAt(tree.Path) != nil {
			continue
		}
		if err := v.CheckUsable(tree); err != nil {
			v.Workspace.Log.Warn("skipped: " + err.Error())
			continue
		}
		where, err := s.environmentOf(ctx, v, tree)
		if err != nil {
			return nil, err
		}
		all = append(all, where)
	}
	return all, nil
}

func (s *Session) environmentOf(ctx context.Context, v *view.View, tree *view.Tree) (Environment, error) {
	site, err := hook.SiteOf(ctx, v, tree)
	if err != nil {
		return Environment{}, err
	}
	// Do not pass the default owner on as AW_OWNER: an explicit owner has more rights.
	site.Owner = s.repository.ExplicitOwner
	return Environment{Name: site.Name, Dir: site.Path, Env: site.Env()}, nil
}

// ShellVariables returns NAME=VALUE entries for a shell that stands in a linked worktree, and none elsewhere. It takes no lock.
func (s *Session) ShellVariables(ctx context.Context) ([]string, error) {
	v, err := s.read(ctx)
	if err != nil || v.Here() == nil {
		return nil, err
	}
	site := v.SiteOf(v.Here())
	variables := []string{"AW_NAME=" + site.Name, "AW_SLUG=" + site.Slug}
	if site.Port != 0 {
		variables = append(variables, "AW_PORT="+strconv.Itoa(site.Port))
	}
	return variables, nil
}

func (s *Session) findWorktree(ctx context.Context, name, command string) (*view.View, *view.Tree, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, nil, err
	}
	target, err := v.Pick(name, command)
	if err != nil {
		return nil, nil, err
	}
	if target.Tree == nil {
		return nil, nil, view.NotFound(target.Name)
	}
	if err := v.CheckUsable(target.Tree); err != nil {
		return nil, nil, err
	}
	return v, target.Tree, nil
}

// Names lists the names of the worktrees and claims, or none if they cannot be read.
func (s *Session) Names(ctx context.Context) []string {
	v, err := s.read(ctx)
	if err != nil {
		return nil
	}
	return v.Names()
}

// RescueNames lists the names of the rescues and histories that can be read, without waiting for anything.
func (s *Session) RescueNames(ctx context.Context) []string {
	w, err := s.begin(ctx)
	if err != nil {
		return nil
	}
	entries, _ := w.Rescues.List()
	names := api.Each(entries, func(entry *rescue.Entry) string { return entry.Name })
	histories, _ := w.Rescues.Histories()
	names = append(names, api.Each(histories, func(h *rescue.History) string { return h.Name })...)
	slices.Sort(names)
	return slices.Compact(names)
}

// Knows reports whether a name stands for a worktree, a claim, a rescue, a task or a branch of ours.
func (s *Session) Knows(ctx context.Context, name string) bool {
	if slices.Contains(s.Names(ctx), name) || slices.Contains(s.RescueNames(ctx), name) || slices.Contains(s.TaskIDs(ctx), name) {
		return true
	}
	w, err := s.begin(ctx)
	if err != nil {
		return false
	}
	branches, err := trunk.List(ctx, w)
	return err == nil && branches.Managed(name)
}
