package merge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// commitHooks returns the events at which git would run hooks for the commit, in order.
func (l *landing) commitHooks() []string {
	switch {
	case l.SkipHooks:
		return nil
	case l.style == squash:
		return []string{"pre-commit", prepareMessage, checkMessage}
	case l.policy.SkipVerifyingHooks:
		return []string{prepareMessage}
	}
	return []string{"pre-merge-commit", prepareMessage, checkMessage}
}

const (
	prepareMessage = "prepare-commit-msg"
	checkMessage   = "commit-msg"
)

// needsCheckout reports whether git merge itself must do the work, because a hook or a setting affects the result.
func (l *landing) needsCheckout() bool {
	return l.policy.NeedsGitMerge || l.hooks.Has(l.commitHooks()...)
}

// buildInCheckout runs git merge in a scratch worktree, and commits the result as git would.
func (l *landing) buildInCheckout(ctx context.Context, ours string) (made string, err error) {
	err = l.inScratch(ctx, ours, func(s *mergeWorktree) error {
		if err := s.git.StartMerge(ctx, l.Tip, l.policy); err != nil {
			return err
		}
		commit, err := l.prepareCommit(ctx, s.git)
		if err != nil {
			return err
		}
		if commit.Message, err = l.runCommitHooks(ctx, s, commit.Message); err != nil {
			return err
		}
		if commit.Tree, err = s.git.WriteTree(ctx); err != nil {
			return err
		}
		if err := cmp.Or(l.checkBringsSomething(ctx, commit.Tree), l.warnIfUnlikeGitMerge(ctx, commit.Tree)); err != nil {
			return err
		}
		if made, err = s.git.CommitTree(ctx, commit); err != nil {
			return fmt.Errorf("commit the merge of %s: %w", l.Branch, err)
		}
		if err := errors.Join(s.git.QuitMerge(ctx), s.git.PointHead(ctx, "", made, "merge")); err != nil {
			return err
		}
		if l.batch != nil {
			return nil
		}
		return s.Verify(ctx, l.Verify)
	})
	return made, err
}

// runCommitHooks runs git's commit hooks. It returns the message, which they may have edited.
func (l *landing) runCommitHooks(ctx context.Context, s *mergeWorktree, message string) (string, error) {
	if !l.hooks.Has(l.commitHooks()...) {
		return message, nil
	}
	l.ranCommitHooks = true
	source := "merge"
	if l.style == squash {
		source = "squash"
		if err := s.git.QuitMerge(ctx); err != nil {
			return "", err
		}
	}
	if err := s.SetUp(ctx); err != nil {
		return "", err
	}
	file := filepath.Join(s.Admin, "MERGE_MSG")
	if err := os.WriteFile(file, []byte(message), 0o666); err != nil {
		return "", fmt.Errorf("write the commit message for the hooks: %w", err)
	}
	turn, err := l.w.State.WaitTurn(ctx, state.CommitQueue, nil)
	if err != nil {
		return "", err
	}
	defer turn.End()
	arguments := map[string][]string{prepareMessage: {file, source}, checkMessage: {file}}
	for _, event := range l.commitHooks() {
		if err := s.git.RunCommitHook(ctx, event, arguments[event]...); err != nil {
			return "", problem.Wrap(problem.Failed, problem.Policy, fmt.Errorf("%s was not merged: %w", l.Branch, err)).
				Hint(l.hintWithFlag("to merge without git's hooks", "--skip-hooks"))
		}
	}
	edited, err := os.ReadFile(file)
	if err != nil {
		return "", fmt.Errorf("read the commit message after the hooks: %w", err)
	}
	if len(bytes.TrimSpace(edited)) == 0 {
		return "", problem.New(problem.Failed, problem.Policy, "%s was not merged: a hook has emptied the commit message", l.Branch)
	}
	return string(edited), nil
}

// prepareCommit prepares the merge commit or the squashed commit. The caller fills in the tree.
func (l *landing) prepareCommit(ctx context.Context, g git.Git) (git.NewCommit, error) {
	commit := git.NewCommit{Parents: l.parents(), Sign: l.policy.Sign}
	var trailers []string
	var err error
	if l.style == squash {
		trailers, err = l.prepareSquash(ctx, &commit)
	} else {
		commit.Message, err = g.MergeMessage(ctx, l.Branch, l.Tip, l.Trunk, l.policy)
		commit.Message = l.prependCustomMessage(commit.Message)
	}
	if err != nil {
		return commit, err
	}
	if l.policy.SignOff {
		user, err := g.User(ctx)
		if err != nil {
			return commit, err
		}
		trailers = append(trailers, "Signed-off-by: "+user.String())
	}
	commit.Message, err = g.AddTrailers(ctx, commit.Message, trailers...)
	return commit, err
}

// prependCustomMessage puts the text from Request.Message, if there is any, before a generated message.
func (l *landing) prependCustomMessage(generated string) string {
	if l.Message == nil {
		return generated
	}
	if custom := l.Message(l.Branch); custom != "" {
		return custom + "\n" + generated
	}
	return generated
}

// prepareSquash joins the commits' messages, and makes the first commit's author the author. It returns a
// Co-authored-by trailer for each commit by someone else.
func (l *landing) prepareSquash(ctx context.Context, commit *git.NewCommit) (trailers []string, err error) {
	squashed, err := l.repo.Messages(ctx, l.Tip, l.onto, cmp.Or(l.stackedOn, l.onto))
	if err != nil {
		return nil, err
	}
	var messages []string
	if len(squashed) != 1 {
		messages = append(messages, l.prependCustomMessage(fmt.Sprintf("Squash branch '%s'\n", l.Branch)))
	}
	for _, each := range squashed {
		messages = append(messages, each.Message)
		commit.Author = cmp.Or(commit.Author, each.Author)
		if each.Author.Email != commit.Author.Email {
			trailers = append(trailers, "Co-authored-by: "+each.Author.String())
		}
	}
	commit.Message = strings.Join(messages, "\n")
	return trailers, nil
}
