package publish

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/sys/text"
)

// open opens the pull request. Its default title is the claim's task, else the subject of a single commit,
// else the branch's name.
func (b *branch) open(ctx context.Context, req ProposeRequest, base, below string) (forge.Pull, error) {
	from, err := forge.Locate(ctx, b.w.Repo, b.pushed.Remote)
	if err != nil || req.DryRun {
		return forge.Pull{}, err
	}
	commits, err := b.w.Repo.Messages(ctx, b.tip, below)
	if err != nil {
		return forge.Pull{}, err
	}
	title := b.name
	if len(commits) == 1 {
		title, _, _ = strings.Cut(commits[0].Message, "\n")
	}
	proposal := forge.Proposal{
		Title: cmp.Or(req.Title, asTitle(b.task()), asTitle(title)), Body: req.Body,
		Branch: b.pushed.Branch, Base: base, From: from, Draft: req.Draft,
	}
	if req.Body == "" {
		if proposal.Body, err = b.description(ctx, proposal.Title, commits, below); err != nil {
			return forge.Pull{}, err
		}
	}
	return lineage.AskForge(ctx, b.w, func(ctx context.Context) (forge.Pull, error) { return b.hub.Create(ctx, proposal) })
}

// longestTitle leaves room for "Draft: " in the 255 characters that GitLab allows. GitHub allows one more.
const longestTitle = 240

// asTitle makes one line of some text, short enough for a forge to accept.
func asTitle(words string) string {
	title := []rune(text.Printable(strings.Join(strings.Fields(words), " ")))
	if len(title) > longestTitle {
		return string(title[:longestTitle]) + "…"
	}
	return string(title)
}

// task returns the description in the branch's claim, or else in the last claim on its worktree.
func (b *branch) task() string {
	if len(b.target.Claims) > 0 {
		return b.target.Claims[0].Task
	}
	if b.target.Tree == nil {
		return ""
	}
	scope := b.target.Tree.Record().Scope
	return scope.Task
}

// update sets the title and the body if they were given, and the base if the branch's parent is another. It leaves the rest
// alone, since people may have edited it.
func (b *branch) update(ctx context.Context, req ProposeRequest, pull *forge.Pull, base string) error {
	changes := forge.Proposal{Title: req.Title, Body: req.Body, Draft: pull.State == forge.Draft}
	if pull.Base != base {
		b.w.Log.Info(fmt.Sprintf("The base of the pull request %d changes from %s to %s", pull.Number, pull.Base, base))
		changes.Base = base
		pull.Base = base
	}
	if req.Draft && pull.State != forge.Draft {
		b.w.Log.Warn("--draft has no effect: the pull request is open already")
	}
	if changes.Title+changes.Body+changes.Base == "" || req.DryRun {
		return nil
	}
	return b.edit(ctx, pull.Number, changes)
}
