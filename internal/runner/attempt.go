package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/glob"
	"github.com/activework/activework/internal/guard"
	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/shell"
	"github.com/activework/activework/internal/workspace"
)

// attempt is one task being worked on, or wound up.
type attempt struct {
	*Task
	run *run
	// w acts as the task's owner, and log speaks behind its id.
	w   *workspace.Workspace
	log *taskLog
	// windingUp leaves a pending merge to the next run.
	windingUp bool
}

func (r *run) newAttempt(task *Task) *attempt {
	owner := r.w.Owner()
	if !r.w.ExplicitOwner() { // Each agent is an owner of its own.
		owner += "/" + task.ID
	}
	log := &taskLog{journal: r.journal, id: task.ID}
	return &attempt{Task: task, run: r, w: r.w.As(owner, log), log: log}
}

// record stores the task's state before what it announces is done.
func (a *attempt) record() {
	if err := a.run.store.save(*a.Task); err != nil {
		a.log.Warn(err.Error())
	}
	a.run.step("task " + string(a.Status) + " " + string(a.Stage))
}

// end gives the task its final state for this run.
func (a *attempt) end(status Status, detail string) {
	a.Status, a.Detail, a.Agent = status, detail, occupancy.Identity{}
	a.record()
	a.log.Info(strings.TrimSuffix(string(status)+": "+detail, ": "))
}

// work takes the task as far as it goes. If ctx ends, it returns with the task
// still in progress, for windUp.
func (a *attempt) work(ctx context.Context, j *job) {
	started := time.Now()
	defer func() { a.Took = cmp.Or(a.Took, time.Since(started)) }()
	resumed, err := a.resume(ctx)
	if err == nil && !resumed {
		err = a.execute(ctx, j)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		a.end(Failed, summary(err))
	case a.Status == InProgress:
		a.settle(ctx)
	}
}

// resume picks up work whose agent had finished, which is never run again.
func (a *attempt) resume(ctx context.Context) (bool, error) {
	if a.Stage != finished || a.Branch == "" {
		return false, nil
	}
	tip, err := a.w.Tip(ctx, a.attempt())
	if tip == "" && err == nil && a.Tip != "" { // It may have been merged by hand.
		if landed, _ := a.w.Landed(ctx, a.Tip); landed || a.Merged {
			a.Merged, a.Worktree = true, ""
			a.end(Completed, "it has landed")
			return true, nil
		}
	}
	if tip == "" {
		return false, err
	}
	a.Status, a.Merge = InProgress, a.run.Merge
	a.record()
	a.log.Info("its agent has finished before, so it does not run again")
	return true, nil
}

// execute makes a fresh attempt, and leaves in Stage what is to be done with
// it. An error means that nothing of it exists.
func (a *attempt) execute(ctx context.Context, j *job) error {
	r := a.run
	if a.Branch != "" {
		outcome, err := a.w.EndAttempt(ctx, a.attempt(), workspace.EndOptions{Discard: true, Cause: "work: replaced by a retry"})
		if a.log.outcome(outcome); err != nil {
			return fmt.Errorf("its earlier attempt is in the way: %w", err)
		}
	}
	*a.Task = Task{
		ID: a.ID, Spec: a.Spec, Hash: a.Hash, Status: InProgress, Stage: unfinished, Run: r.id, Merge: r.Merge,
		Message: strings.TrimSuffix(a.ID+": "+j.spec.Title, ": ") + "\n", Started: time.Now().UTC(),
	}
	site, err := r.checkout, error(nil)
	if r.Parallel > 0 {
		a.Branch = a.w.TaskBranch(a.ID, r.BranchPrefix)
	}
	if a.record(); r.Parallel > 0 {
		if site, err = a.createWorktree(ctx, j); site.Path == "" && ctx.Err() == nil {
			a.Branch, a.Stage = "", ""
			return fmt.Errorf("its worktree could not be created: %w", err)
		}
		a.Worktree = site.Path
	}
	for _, need := range j.needs {
		if r.Parallel == 0 && need.Branch != "" && !need.Merged {
			a.log.Warn(fmt.Sprintf("the work of %s is on the branch %s, which this checkout may lack", need.ID, need.Branch))
		}
	}
	if err == nil {
		err = a.runAgent(ctx, j, site)
	}
	exit, exited := errors.AsType[*shell.Exit](err)
	switch a.Took = time.Since(a.Started); {
	case err == nil:
		a.Stage = finished
	case ctx.Err() != nil:
		return nil
	case r.RemoveFailed || exited && exit.Crashed():
		a.Stage, a.Detail = failedRemove, summary(err)
	default:
		a.Stage, a.Detail = failedKeep, summary(err)
	}
	a.record()
	return nil
}

func (a *attempt) createWorktree(ctx context.Context, j *job) (workspace.Site, error) {
	opts := workspace.CreateOptions{
		ClaimOptions: workspace.ClaimOptions{Task: cmp.Or(j.spec.Title, a.ID), Files: j.spec.TargetFiles, PID: os.Getpid(), Run: a.Run},
		Branch:       a.Branch, Mark: a.mark(),
	}
	for waited := false; ; waited = true {
		var err error
		if opts.Base, err = a.base(ctx, j); err != nil {
			return workspace.Site{}, err
		}
		created, err := a.w.Create(ctx, a.ID, opts)
		if !problem.Is(err, guard.Claimed) {
			return created.Site, err
		}
		// Files that another run is working on are worth waiting for; a person's claim is not.
		if !a.awaitOtherRuns(ctx, j) && waited {
			return created.Site, err
		}
	}
}

// awaitOtherRuns waits while a live run's task has some of the job's files.
// It reports whether it had to.
func (a *attempt) awaitOtherRuns(ctx context.Context, j *job) (waited bool) {
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		active, _ := a.w.Claims(ctx)
		i := slices.IndexFunc(active, func(c claims.Claim) bool {
			_, _, overlap := glob.Overlap(c.Files, j.spec.TargetFiles)
			return overlap && c.Run != "" && c.Run != a.Run && !c.Dead()
		})
		if i < 0 {
			break
		}
		if !waited {
			a.log.Info("waiting for " + active[i].ID + " of another run, which has the same files")
		}
		waited = true
	}
	return waited
}

// base returns a commit that holds the work of the job's dependencies, or ""
// if trunk does.
func (a *attempt) base(ctx context.Context, j *job) (string, error) {
	var tips []string
	for _, need := range j.needs {
		if need.Branch == "" && need.Run != "" && a.run.Parallel > 0 {
			a.log.Warn(need.ID + " ran without --parallel, so its work is here only if it was committed to trunk")
		}
		if need.Merged || need.Tip == "" {
			continue
		}
		tip, err := a.w.Tip(ctx, need.attempt())
		landed := false
		if err == nil {
			landed, err = a.w.Landed(ctx, cmp.Or(tip, need.Tip))
		}
		if err == nil && !landed && tip == "" {
			err = errors.New("its branch was deleted without a merge; restore it, or give its spec the status completed")
		}
		if err != nil {
			return "", fmt.Errorf("find the work of %s: %w", need.ID, err)
		}
		if !landed {
			tips = append(tips, tip)
		}
	}
	if len(tips) == 0 {
		return "", nil
	}
	base, err := a.w.BaseWith(ctx, tips)
	if err != nil {
		err = fmt.Errorf("combine the work that it depends on: %w", err)
	}
	return base, err
}

// timedOut is the exit code of an agent that ran out of time, as with timeout(1).
const timedOut = 124

func (a *attempt) runAgent(ctx context.Context, j *job, site workspace.Site) error {
	r := a.run
	a.Log = filepath.Join(r.store.logs, r.id, a.ID+".log")
	file, err := os.OpenFile(a.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	screen := r.journal.Output(a.ID)
	defer screen.Close()
	late := fmt.Errorf("the agent timed out after %s", r.Timeout)
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Timeout, late)
		defer cancel()
	}
	a.log.Info("started in " + site.Path)
	err = shell.Command{
		Line: r.Agent, Dir: site.Path, Stdin: bytes.NewReader(j.spec.Content), Output: io.MultiWriter(bestEffort{file}, screen),
		Env:  append(site.Env(), "AW_TASK="+a.ID, "AW_SPEC="+a.Spec, a.mark()),
		Mark: a.mark(),
		Started: func(pid int) {
			a.Agent, _ = occupancy.Identify(pid)
			a.record()
		},
	}.Run(ctx)
	exit, exited := errors.AsType[*shell.Exit](err)
	switch {
	case err == nil:
		a.ExitCode = new(0)
	case errors.Is(err, late):
		a.ExitCode = new(timedOut)
	case exited && exit.Crashed():
		a.ExitCode, err = &exit.Code, fmt.Errorf("the agent crashed with signal %d: %w", exit.Code-128, err)
	case exited:
		a.ExitCode, err = &exit.Code, fmt.Errorf("the agent failed: %w", err)
	}
	return err
}

// bestEffort keeps a full disk from stopping an agent.
type bestEffort struct{ io.Writer }

func (b bestEffort) Write(data []byte) (int, error) {
	_, _ = b.Writer.Write(data)
	return len(data), nil
}

// summary puts an error and its further reasons on one line.
func summary(err error) string {
	described := problem.From(err)
	for _, also := range described.Also {
		described.Message += "; " + also.Message
	}
	return strings.Join(strings.Fields(described.Message), " ")
}
