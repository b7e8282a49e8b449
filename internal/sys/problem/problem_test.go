package problem_test

import (
	"errors"
	"fmt"
	"syscall"
	"testing"

	"github.com/activework/activework/internal/sys/problem"
)

func TestAnyErrorGetsAnExitCodeACodeAndASummary(t *testing.T) {
	t.Parallel()
	dirty := problem.New(problem.Refused, problem.Dirty, "it is dirty")
	locked := problem.New(problem.Refused, problem.Locked, "it is locked")
	for _, c := range []struct {
		err     error
		kind    problem.Kind
		code    problem.Code
		summary string
	}{
		{errors.New("two\n  lines"), problem.Failed, problem.Other, "two lines"},
		{dirty, problem.Refused, problem.Dirty, "it is dirty"},
		{fmt.Errorf("remove a: %w", dirty), problem.Refused, problem.Dirty, "remove a: it is dirty"},
		{problem.Join([]*problem.Error{dirty, locked}), problem.Refused, problem.Dirty, "it is dirty; it is locked"},
		{problem.Wrap(problem.Failed, problem.Network, dirty), problem.Failed, problem.Network, "it is dirty"},
		{problem.Interrupted(syscall.SIGINT), 130, problem.Signalled, "stopped by a signal (interrupt)"},
	} {
		got, summary := problem.From(c.err), problem.Summary(c.err)
		if got.Kind != c.kind || got.Code != c.code || summary != c.summary {
			t.Errorf("%v: got kind %d, code %s and summary %q", c.err, got.Kind, got.Code, summary)
		}
		if problem.IsRefusal(c.err) != (c.kind == problem.Refused) {
			t.Errorf("%v: IsRefusal disagrees with kind %d", c.err, c.kind)
		}
	}
}

func TestNoReasonsAreNoError(t *testing.T) {
	t.Parallel()
	if err := problem.Join(nil); err != nil {
		t.Errorf("got %v", err)
	}
}

func TestAReadOnlyDiskGetsAdviceAboutSandboxes(t *testing.T) {
	t.Parallel()
	details := problem.From(fmt.Errorf("write a: %w", syscall.EROFS)).Details
	if len(details) != 1 || details[0].Label != "in a sandbox" {
		t.Errorf("got %v", details)
	}
}
