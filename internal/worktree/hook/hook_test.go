package hook_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/worktree/hook"
)

func TestAnUntrustedHookIsSkippedWithAWarning(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	repo.Run("echo 'hooks: {post_create: touch ran}' > .activework.yaml")
	w := repo.Open("")
	w.Trusted = false
	ran, err := hook.Run(t.Context(), w, hook.PostCreate, view.Site{Path: repo.Dir})
	if ran || err != nil || !strings.Contains(repo.Log.String(), "not trusted") {
		t.Errorf("ran %t, error %v, said %q", ran, err, repo.Log)
	}
	repo.Expect("ls", "README")
}

func TestAFailedHookHasItsOwnCodeAndItsExitStatus(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	err := hook.RunLine(t.Context(), repo.Open(""), hook.Verify, "echo in $AW_NAME; exit 4", view.Site{Name: "w", Path: repo.Dir})
	exit, exited := errors.AsType[*shell.Exit](err)
	if !problem.Is(err, problem.VerifyFailed) || !exited || exit.Code != 4 || repo.Log.String() != "in w\n" {
		t.Errorf("got %v, with output %q", err, repo.Log)
	}
}
