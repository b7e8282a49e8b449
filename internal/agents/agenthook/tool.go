package agenthook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/agents/check"
	"github.com/activework/activework/internal/agents/cmdscan"
	"github.com/activework/activework/internal/agents/conflicts"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
)

// useTool deals with a tool that is about to run, or has run.
func (h *handler) useTool(ctx context.Context) error {
	call, err := h.Call()
	if err != nil {
		return err
	}
	dir := disk.Abs(h.Cwd, call.Dir)
	var files []string
	for _, file := range call.Files {
		files = append(files, disk.Destination(disk.AbsUncleaned(dir, file)))
	}

	home, err := h.openAt(ctx, h.Cwd)
	if err == nil || !problem.Is(err, problem.NoRepository) {
		files = h.guardEdits(ctx, home, err, files)
	}
	// The remaining files are outside the agent's repository. They may be in another repository.
	for len(files) > 0 && h.reply.Denial == nil {
		other, err := h.openAt(ctx, existingFolderOf(files[0]))
		if !problem.Is(err, problem.NoRepository) {
			h.guardEdits(ctx, other, err, files[:1])
		}
		files = files[1:]
	}

	if call.Command == "" || h.reply.Denial != nil {
		return nil //nolint:nilerr // A denial is an answer, not a failure of the hook.
	}
	if home == nil {
		if home, err = h.open(ctx, dir); err != nil {
			h.warn(err)
			return nil
		}
	}
	h.guardCommand(ctx, home, call.Command, dir)
	return nil
}

// afterEdit calls useTool for a tool that has edited files. It does nothing after any other tool.
func (h *handler) afterEdit(ctx context.Context) error {
	if call, err := h.Call(); err != nil || len(call.Files) == 0 {
		return err
	}
	return h.useTool(ctx)
}

func existingFolderOf(path string) string {
	for path != filepath.Dir(path) {
		path = filepath.Dir(path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
	}
	return path
}

// guardEdits denies the edits that check refuses. failure is set if the repository
// could not be opened. It returns the files that are outside all of the repository's checkouts.
func (h *handler) guardEdits(ctx context.Context, repo *workspace.Repository, failure error, files []string) (elsewhere []string) {
	if len(files) == 0 {
		return nil
	}
	var v *view.View
	if failure == nil {
		v, failure = h.readAndArrive(ctx, repo)
	}
	if failure != nil {
		h.denyUnlessRepair(repo, files, failure)
		return nil
	}

	if h.Kind == agent.BeforeTool {
		if h.reply.Denial = h.keepOutOfMain(ctx, v, files); h.reply.Denial != nil {
			return nil
		}
		blocked, err := check.Paths(ctx, v, files)
		if h.reply.Denial = errors.Join(err, check.Refusal(v, blocked)); h.reply.Denial != nil {
			return nil
		}
	}
	for _, file := range files {
		if tree := v.CheckoutContaining(file); tree == nil {
			elsewhere = append(elsewhere, file)
		} else if h.ReachesModel() {
			h.warn(h.tellOfOthersChanges(ctx, v, tree, file))
		}
	}
	return elsewhere
}

// keepOutOfMain denies edits in the main checkout to an agent that has a worktree.
// Finding the agent's worktrees takes time, so that is skipped if every file is in a linked worktree.
func (h *handler) keepOutOfMain(ctx context.Context, v *view.View, files []string) error {
	if !slices.ContainsFunc(files, func(file string) bool { return v.TreeContaining(file) == nil }) {
		return nil
	}
	return check.KeepOutOfMain(ctx, v, h.ownWorktrees(v), files)
}

// ownWorktrees returns the linked worktrees in which the agent should do its work.
// If the agent is in one of those worktrees, only that worktree is returned.
func (h *handler) ownWorktrees(v *view.View) []*view.Tree {
	here := v.TreeContaining(disk.Real(h.Cwd))
	own := view.Select(v.Trees, func(tree *view.Tree) bool {
		if h.InTask { // The tasks of a run may share one owner.
			return tree.Path == h.TaskDir
		}
		belongsToSubagent := tree != here && h.Client.IsSubagentWorktree(filepath.Base(tree.Path))
		return !belongsToSubagent && slices.ContainsFunc(tree.Claims, v.CallerMayUse) && disk.Exists(tree.Path)
	})
	if slices.Contains(own, here) {
		return []*view.Tree{here}
	}
	return own
}

func (h *handler) readAndArrive(ctx context.Context, repo *workspace.Repository) (*view.View, error) {
	v, err := h.read(ctx, repo)
	if err != nil {
		return nil, err
	}
	return h.arrive(ctx, v)
}

// denyUnlessRepair denies edits while the claims cannot be read. It allows edits
// of the configuration and of the claims file, which may repair them.
func (h *handler) denyUnlessRepair(repo *workspace.Repository, files []string, cause error) {
	isRepair := func(file string) bool {
		return repo != nil && slices.ContainsFunc(append([]string{config.FileName}, claimfile.FileNames...), func(name string) bool {
			return file == disk.Destination(filepath.Join(repo.Repo.Root, name))
		})
	}
	if h.Kind == agent.BeforeTool && len(view.Select(files, isRepair)) < len(files) {
		h.reply.Denial = fmt.Errorf("it is not known whether someone has claimed this: %w", cause)
	}
}

// tellOfOthersChanges tells the agent, once, that other worktrees have changed a file too.
func (h *handler) tellOfOthersChanges(ctx context.Context, v *view.View, tree *view.Tree, file string) error {
	told := v.Workspace.State.ToldAbout(v.Workspace.Owner, file)
	if told.IsSet() {
		return nil
	}
	rel, _ := disk.Below(tree.Path, file)
	// An agent edits a file many times. If nobody else had changed it, do not ask git again until another checkout's copy changes.
	foundNobody := v.Workspace.State.ToldAbout(v.Workspace.Owner, file+stampsOfCopies(v, tree, rel))
	if foundNobody.IsSet() {
		return nil
	}
	others, err := conflicts.WhoChanged(ctx, v, tree, filepath.ToSlash(rel))
	if err != nil {
		return err
	}
	if len(others) == 0 {
		_, _ = foundNobody.Set() // Without the mark, the next edit asks again.
		return nil
	}
	var who []string
	for _, other := range others {
		name := v.NameOf(other)
		if len(other.Claims) > 0 {
			name += fmt.Sprintf(" (%.200s)", guard.Holder(other.Claims[0].Claim))
		}
		who = append(who, name)
	}
	if isNew, err := told.Set(); !isNew {
		return err
	}
	h.reply.ForModel = append(h.reply.ForModel, fmt.Sprintf("activework: %s has also been changed in the worktree %s. Your edit may conflict with that; see: %s",
		rel, text.FirstFew(who), h.commands.Spell(problem.RunOn("", "conflicts", v.NameOf(tree)))))
	return nil
}

// stampsOfCopies returns text that changes when a file changes in any other checkout.
func stampsOfCopies(v *view.View, here *view.Tree, rel string) string {
	var stamps strings.Builder
	for _, tree := range v.AllTrees() {
		if tree == here {
			continue
		}
		var stamp disk.Stamp
		if info, err := os.Lstat(filepath.Join(tree.Path, rel)); err == nil {
			stamp = disk.StampOf(info)
		}
		fmt.Fprintf(&stamps, "\n%s %v", tree.Path, stamp)
	}
	return stamps.String()
}

// guardCommand denies a shell command that would destroy a claimed worktree, or files in the main checkout
// that the agent may not edit. Before any other command, it takes a checkpoint of each checkout that the command starts in or may harm.
func (h *handler) guardCommand(ctx context.Context, repo *workspace.Repository, command, dir string) {
	v, failure := h.readAndArrive(ctx, repo)
	if problem.Is(failure, problem.ClaimsDamaged) {
		v = h.worktreesOnly(ctx, repo)
	}
	effects := check.Effects(v, command, dir, h.Home)
	if v == nil {
		h.denyIfDestructive(withoutRepairs(repo, effects), failure)
		return
	}

	dangers := check.Dangers(v, effects)
	if failure != nil && slices.ContainsFunc(dangers, func(danger check.Danger) bool { return !danger.Tree.Main }) {
		h.denyIfDestructive(effects, failure)
		return
	}
	if h.reply.Denial = check.Command(v, dangers); h.reply.Denial != nil {
		return
	}
	// While the claims file is damaged, allow commands in the main checkout: they may repair it.
	if failure == nil {
		if h.reply.Denial = check.KeepOutOfMain(ctx, v, h.ownWorktrees(v), check.Destroyed(effects)); h.reply.Denial != nil {
			return
		}
	}

	trees := []*view.Tree{v.CheckoutContaining(disk.Real(dir))}
	for _, danger := range dangers {
		trees = append(trees, danger.Tree)
	}
	if own := v.ClaimsOf(v.Workspace.Owner); len(own) == 1 { // The agent may change its worktree without being in it.
		trees = append(trees, own[0].Tree)
	}
	// A command may contain a secret, so only its start is kept.
	words := strings.Fields(command)
	cause := fmt.Sprintf("before %s ran: %.40s", h.Client.Name, strings.Join(words[:min(len(words), 3)], " "))
	h.checkpointAll(ctx, v, trees, checkpoint.Cause{Text: cause, Destructive: len(dangers) > 0 || len(check.Destroyed(effects)) > 0})
}

// worktreesOnly reads the worktrees without the claims file. It returns nil if that fails too.
func (h *handler) worktreesOnly(ctx context.Context, repo *workspace.Repository) *view.View {
	w, err := h.commands.Begin(ctx, repo)
	if err != nil {
		return nil
	}
	v, _ := view.LoadWorktrees(ctx, w) // The caller has the first failure to report.
	return v
}

// withoutRepairs leaves out the renaming or deleting of a misnamed file.
// Such a file stops every aw command, so the agent must be able to get rid of it.
func withoutRepairs(repo *workspace.Repository, effects []cmdscan.Effect) []cmdscan.Effect {
	for _, file := range repo.Misnamed() {
		path := filepath.Join(repo.Repo.Root, file.Name)
		effects = slices.DeleteFunc(effects, func(effect cmdscan.Effect) bool { return disk.RealEntry(effect.Path) == path })
	}
	return effects
}

// denyIfDestructive denies a command that destroys anything while the claims cannot be read.
// Other commands are allowed, since they may repair the claims.
func (h *handler) denyIfDestructive(effects []cmdscan.Effect, cause error) {
	if len(effects) == 0 {
		h.warn(fmt.Errorf("no checkpoint was made: %w", cause))
		return
	}
	h.reply.Denial = fmt.Errorf("it is not known whether someone has claimed what this would delete: %w", cause)
}
