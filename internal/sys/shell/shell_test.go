//go:build unix

package shell_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/shell"
)

func newMark() string { return "AW_TEST_MARK=" + rand.Text() }

// onOutput is a writer that calls a function whenever there is output.
type onOutput func()

func (f onOutput) Write(data []byte) (int, error) {
	f()
	return len(data), nil
}

func TestACommandGetsItsFolderEnvironmentAndInputAndGivesBothOutputs(t *testing.T) {
	t.Parallel()
	for _, mark := range []string{"", newMark()} {
		dir := t.TempDir()
		var output bytes.Buffer
		command := shell.Command{
			Line:   `echo "$PWD $GREETING"; cat >&2`,
			Dir:    dir,
			Env:    []string{"GREETING=hello"},
			Stdin:  strings.NewReader("input"),
			Output: &output,
			Mark:   mark,
		}
		err := command.Run(t.Context())
		if want := dir + " hello\ninput"; err != nil || output.String() != want {
			t.Errorf("mark %q: got %q, error %v, want %q", mark, &output, err, want)
		}
	}
}

func TestAFailureIsAnExitWithTheShellsCode(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		line    string
		code    int
		crashed bool
	}{
		{"exit 3", 3, false},
		{"exit 255", 255, false},
		{"kill -KILL $$", 137, true},
	} {
		command := shell.Command{Line: c.line, Dir: t.TempDir(), Output: new(bytes.Buffer)}
		err := command.Run(t.Context())
		exit, ok := errors.AsType[*shell.Exit](err)
		if !ok || exit.Code != c.code || exit.Crashed() != c.crashed {
			t.Errorf("%s: got %v", c.line, err)
		}
	}
}

func TestNothingRunsAfterTheContextHasEnded(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	dir := t.TempDir()
	command := shell.Command{Line: "touch ran", Dir: dir, Output: new(bytes.Buffer)}
	if err := command.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("the command ran")
	}
}

func TestCancellingStopsTheChildrenAndReturnsTheCause(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	cause := errors.New("interrupted")
	var group int
	command := shell.Command{
		Line:    "sleep 60 & echo ready; wait",
		Dir:     t.TempDir(),
		Output:  onOutput(func() { cancel(cause) }),
		Started: func(pid int) { group = pid },
	}
	if err := command.Run(ctx); !errors.Is(err, cause) {
		t.Fatalf("got %v", err)
	}
	if left := occupancy.InGroup(t.Context(), group); len(left) > 0 {
		t.Errorf("still running: %v", left)
	}
}

func TestOnlyAnUnmarkedCommandMayLeaveAProcessRunning(t *testing.T) {
	t.Parallel()
	for mark, want := range map[string]int{"": 1, newMark(): 0} {
		var group int
		command := shell.Command{
			Line:    "sleep 60 &",
			Dir:     t.TempDir(),
			Output:  new(bytes.Buffer),
			Mark:    mark,
			Started: func(pid int) { group = pid },
		}
		if mark != "" {
			command.Env = []string{mark}
		}
		if err := command.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		if got := shell.Stop(t.Context(), group, ""); got != want {
			t.Errorf("mark %q: %d processes were left, want %d", mark, got, want)
		}
	}
}
