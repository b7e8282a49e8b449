package app

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/work/runner"
	"github.com/activework/activework/internal/work/task"
)

func TestFlagsOfWorkThatDoNotGoTogether(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		options runner.Options
		want    string
	}{
		{runner.Options{}, ""},
		{runner.Options{Parallel: 1, Merge: true, Verify: "make"}, ""},
		{runner.Options{Merge: true}, "need branches"},
		{runner.Options{Base: "x"}, "--base needs"},
		{runner.Options{Push: true}, "--push needs"},
		{runner.Options{Parallel: 1, Push: true, Offline: true}, "--push contradicts"},
		{runner.Options{Verify: "make"}, ""},
		{runner.Options{PR: true}, "need branches"},
		{runner.Options{RetryAfter: 1}, "need branches"},
		{runner.Options{Parallel: 1, PR: true, Push: true}, "neither --push"},
		{runner.Options{Parallel: 1, Wait: 1}, "add --pr"},
		{runner.Options{Parallel: 1, BranchPrefix: "a..b"}, "--branch-prefix:"},
	} {
		req := WorkRequest{Options: c.options}
		err := req.check()
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %q", c.options, err, c.want)
		}
	}
}

func TestWhichTasksFailARun(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		task                  task.Task
		failsRun, failsDryRun bool
	}{
		{task.Task{Status: task.Completed}, false, false},
		{task.Task{Status: task.Cancelled}, false, false},
		{task.Task{Status: task.Pending}, true, false},
		{task.Task{Status: task.Failed}, true, true},
		{task.Task{Status: task.NeedsAttention}, true, true},
		{task.Task{Status: task.Failed, Elsewhere: true}, false, false},
	} {
		tasks := []task.Task{c.task}
		if run, dryRun := incomplete(tasks), wouldFail(tasks); (run != nil) != c.failsRun || (dryRun != nil) != c.failsDryRun {
			t.Errorf("%+v: a run gives %v, and a dry run %v", c.task, run, dryRun)
		}
	}
}
