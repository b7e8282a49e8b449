package app_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
)

func open(t *testing.T, repo *repotest.Repo) *app.Session {
	t.Helper()
	session, err := app.Open(t.Context(), app.Options{Options: repo.Options("ann")})
	repotest.Must(t, err)
	return session
}

// lifeCycle takes one worktree from creation to its merge, by way of a rescue.
func lifeCycle(ctx context.Context, session *app.Session, name string) error {
	created, err := session.Worktree(ctx, app.WorktreeRequest{Name: name})
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(created.Path, name), []byte(name), 0o600); err != nil {
		return err
	}
	if _, err := session.Status(ctx, app.StatusRequest{}); err != nil {
		return err
	}
	if _, err := session.Remove(ctx, name, app.RemoveRequest{Discard: true, Release: new(app.ReleaseRequest)}); err != nil {
		return err
	}
	if _, err := session.Restore(ctx, app.RestoreRequest{Name: name}); err != nil {
		return err
	}
	commit := exec.Command("sh", "-ec", "git add .; git commit -qm Work")
	commit.Dir = created.Path
	if out, err := commit.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	_, err = session.Merge(ctx, app.MergeRequest{Names: []string{name}})
	return err
}

func TestOneSessionServesManyRequestsAtOnce(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	session := open(t, repo)
	var group errgroup.Group
	for n := range 6 {
		group.Go(func() error { return lifeCycle(t.Context(), session, fmt.Sprint("w", n)) })
	}
	repotest.Must(t, group.Wait())
	repo.Expect("echo w?; git status --porcelain; git branch; ls worktrees", "w0 w1 w2 w3 w4 w5\n* main")
	_, err := session.Doctor(t.Context(), app.DoctorRequest{})
	repotest.Must(t, err)
}

func TestOfRequestsForOnePlanInOneProcessOneWins(t *testing.T) {
	t.Parallel()
	session := open(t, repotest.New(t))
	var won, refused atomic.Int32
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() {
			_, err := session.Claim(t.Context(), fmt.Sprint("w", n), app.ClaimRequest{Plan: 7})
			if err == nil {
				won.Add(1)
			} else if problem.Is(err, problem.Claimed) {
				refused.Add(1)
			}
		})
	}
	group.Wait()
	if won.Load() != 1 || refused.Load() != 7 {
		t.Errorf("%d won and %d were refused", won.Load(), refused.Load())
	}
}

func TestCancellingOneRequestLeavesAnothersGitAlone(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	repo.Run(`mkdir .git/hooks; cat > .git/hooks/post-checkout <<-'END'
		#!/bin/sh
		touch "../../../in-${PWD##*/}"; until [ -e ../../../go ]; do sleep 0.02; done
	END
	chmod +x .git/hooks/post-checkout`)
	session := open(t, repo)
	create := func(ctx context.Context, name string) <-chan error {
		done := make(chan error, 1)
		go func() {
			_, err := session.Worktree(ctx, app.WorktreeRequest{Name: name})
			done <- err
		}()
		repo.Run("until [ -e ../in-" + name + " ]; do sleep 0.02; done")
		return done
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelled := create(ctx, "cancelled")
	kept := create(t.Context(), "kept")
	cancel()
	if err := <-cancelled; err == nil {
		t.Error("the cancelled request succeeded")
	}
	repo.Run("touch ../go")
	repotest.Must(t, <-kept)
	repo.Expect("ls worktrees", "kept")
}
