package forge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// Decision says what may be done with a pull request.
type Decision string

// The decisions. After MustWait, time alone may change the verdict. After Refused, someone must act.
const (
	MayMerge Decision = "merge"
	MustWait Decision = "wait"
	Refused  Decision = "refuse"
)

// Cause is what keeps a pull request from merging. It is "" for nothing.
type Cause string

// The causes.
const (
	IsClosed         Cause = "closed"
	IsMerged         Cause = "merged"
	IsDraft          Cause = "draft"
	IsQueued         Cause = "queued"
	IsSettling       Cause = "settling" // The forge needs a moment, usually after a push.
	IsBehind         Cause = "behind"
	ChecksFail       Cause = "checks_fail"
	ChecksRun        Cause = "checks_run"
	ChecksMissing    Cause = "checks_missing"
	ChecksUnreadable Cause = "checks_unreadable"
	ChangesAsked     Cause = "changes_asked"
	ApprovalMissing  Cause = "approval_missing"
	ThreadsOpen      Cause = "threads_open"
	RuleUnmet        Cause = "rule_unmet"
	MethodForbidden  Cause = "method_forbidden"
)

// Terms are what the caller asks of a merge.
type Terms struct {
	// Head is the only commit that may be merged, or "" for any.
	Head   string
	Method Method
	// SkipChecks looks only at the checks that the forge itself requires.
	SkipChecks bool
}

// Verdict says whether a pull request may merge.
type Verdict struct {
	Decision Decision
	Cause    Cause
	// Reason completes the sentence "The pull request 12 …".
	Reason string
}

// Judge says whether a pull request may merge, must wait, or is refused. It asks nobody.
// What is refused comes before what is waited for, so that nobody waits for a merge that cannot happen.
func Judge(pull Pull, terms Terms) Verdict {
	refuse := func(cause Cause, reason string) Verdict { return Verdict{Refused, cause, reason} }
	wait := func(cause Cause, reason string) Verdict { return Verdict{MustWait, cause, reason} }

	checks, unpassed := pull.Checks, pull.Unpassed
	if terms.SkipChecks {
		checks, unpassed = pull.RequiredChecks, pull.RequiredUnpassed
	}
	names := cmp.Or(text.FirstFew(unpassed), "see its page")
	switch {
	case pull.State == Closed:
		return refuse(IsClosed, "was closed without a merge")
	case pull.State == Merged:
		return refuse(IsMerged, "has been merged")
	case terms.Head != "" && pull.Head != terms.Head:
		return wait(IsSettling, "does not show the last push yet")
	case pull.State == Queued:
		return wait(IsQueued, "is in the merge queue")

	case pull.State == Draft:
		return refuse(IsDraft, "is a draft")
	case pull.NeedsSync:
		return refuse(IsBehind, "cannot be merged until it has taken in "+pull.Base)
	case checks == Failing && terms.SkipChecks:
		return refuse(ChecksFail, "has required checks that fail: "+names)
	case checks == Failing:
		return refuse(ChecksFail, "has checks that fail: "+names)
	case pull.Review == ChangesRequested:
		return refuse(ChangesAsked, "has a review that asks for changes")
	case pull.Block == OpenThreads:
		return refuse(ThreadsOpen, "has review threads that must be resolved")
	case pull.Block == BrokenRule:
		return refuse(RuleUnmet, "cannot be merged: "+pull.Rule)
	case checks == UnknownChecks:
		return refuse(ChecksUnreadable, "may have checks, but this login is not allowed to read them")
	case !pull.allows(terms.Method):
		return refuse(MethodForbidden, "cannot be merged with --"+string(terms.Method)+": the repository allows only "+asFlags(pull.Methods))

	case checks == Pending && pull.SignOfCI != "":
		return wait(ChecksMissing, "has no checks yet, though "+pull.SignOfCI)
	case checks == Pending:
		return wait(ChecksRun, "has checks that are still running: "+names)
	case pull.Review == ReviewRequired:
		return wait(ApprovalMissing, "needs an approving review")
	case pull.Block == StillChecking:
		return wait(IsSettling, "is still being checked by the forge")
	case pull.Block != "":
		return wait(RuleUnmet, "cannot be merged yet: "+cmp.Or(pull.Rule, "a rule of "+pull.Base+" is not met, such as a check that has not reported"))
	}
	return Verdict{Decision: MayMerge}
}

func (p Pull) allows(method Method) bool {
	return method == DefaultMethod || len(p.Methods) == 0 || slices.Contains(p.Methods, method)
}

func asFlags(methods []Method) string {
	flags := make([]string, len(methods))
	for i, method := range methods {
		flags[i] = "--" + string(method)
	}
	return strings.Join(flags, " or ")
}

// methodsWhere returns the methods that are allowed.
func methodsWhere(mergeCommit, squash, rebase bool) []Method {
	allowed := map[Method]bool{MergeCommit: mergeCommit, Squash: squash, Rebase: rebase}
	return slices.DeleteFunc([]Method{MergeCommit, Squash, Rebase}, func(method Method) bool { return !allowed[method] })
}
