package publish

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// refusal is a verdict against a merge, as an error.
type refusal struct {
	number int
	forge.Verdict
}

func (r *refusal) Error() string { return fmt.Sprintf("The pull request %d %s", r.number, r.Reason) }

func (f *finishing) refuse(code problem.Code, reason string) *problem.Error {
	return problem.New(problem.Refused, code, "The pull request %d %s", f.Number, reason).Detail("url", f.pull.URL)
}

// explain turns a verdict into the refusal that the user sees, with the next step.
func (f *finishing) explain(ctx context.Context, verdict forge.Verdict) error {
	name := f.target.Name
	if verdict.Cause == forge.ThreadsOpen || verdict.Cause == forge.RuleUnmet && f.pull.Rule == "" {
		verdict.Reason += f.listOpenThreads(ctx)
	}
	refused := f.refuse(codeOf(verdict.Cause), verdict.Reason)
	if verdict.Decision == forge.MustWait {
		refused.Hint(problem.RunOn("wait for it", "finish", name, f.flagsWith("--wait=30m")...))
	}
	switch verdict.Cause {
	case forge.IsBehind:
		refused.Hint(problem.RunOn("do that", "sync", name), problem.RunOn("then push it", "pr", name))
	case forge.IsDraft:
		refused.Detail(problem.FixLabel, "mark it as ready on its page")
	case forge.ChecksFail, forge.ChangesAsked, forge.ThreadsOpen:
		refused.Hint(problem.RunOn("see what is wrong", "pr", name, "--feedback"))
	case forge.ChecksUnreadable:
		refused.Detail(problem.FixLabel, "use a login that may read checks and commit statuses")
	case forge.MethodForbidden:
		refused.Hint(problem.RunOn("use the repository's way", "finish", name))
	}
	if label := f.whenToSkipChecks(verdict.Cause); label != "" {
		refused.Hint(problem.RunOn(label, "finish", name, f.flagsWith("--no-checks")...))
	}
	return refused
}

func codeOf(cause forge.Cause) problem.Code {
	switch cause {
	case forge.IsClosed:
		return problem.Unlanded
	case forge.IsDraft, forge.IsQueued, forge.IsSettling:
		return problem.InProgress
	case forge.IsBehind:
		return problem.Conflict
	case forge.MethodForbidden:
		return problem.Policy
	}
	return problem.Checks
}

// whenToSkipChecks returns the label of a hint to pass --no-checks, or "" if that would not help.
func (f *finishing) whenToSkipChecks(cause forge.Cause) string {
	if f.NoChecks || f.pull.RequiredChecks == forge.Failing || f.pull.RequiredChecks == forge.Pending {
		return ""
	}
	switch cause {
	case forge.ChecksMissing:
		return "if none will come"
	case forge.ChecksFail, forge.ChecksUnreadable:
		return "or merge it anyway"
	}
	return ""
}

// flagsWith returns the flags that say how to merge, and one more.
func (f *finishing) flagsWith(flag string) []string {
	var flags []string
	if f.Method != forge.DefaultMethod {
		flags = append(flags, "--"+string(f.Method))
	}
	if f.NoChecks {
		flags = append(flags, "--no-checks")
	}
	return append(flags, flag)
}

// listOpenThreads returns the end of a sentence that says where the open threads are, or "".
func (f *finishing) listOpenThreads(ctx context.Context) string {
	threads, _ := readThreads(ctx, f.w, f.hub, f.pull) // The refusal stands without the list.
	var places []string
	for _, thread := range threads {
		if !thread.AsksForChanges {
			places = append(places, text.Printable(thread.Place()))
		}
	}
	if len(places) == 0 {
		return ""
	}
	return ". Threads are open on " + text.FirstFew(places)
}
