// Package runner schedules tasks and supervises their agents.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/glob"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/spec"
	"github.com/activework/activework/internal/state"
	"github.com/activework/activework/internal/workspace"
)

// Reporter is told what a run does.
type Reporter interface {
	workspace.Log
	// Lines describes a clean-up, a line for each action.
	Lines(outcome workspace.Outcome) []string
}

// Options describe a run.
type Options struct {
	Agent string
	// Parallel is the number of worktrees at a time, or 0 to run in the caller's checkout.
	Parallel int
	// Merge lands each finished task on trunk, if Verify (when not "") succeeds.
	Merge  bool
	Verify string
	// RemoveFailed rescues and removes the worktree of a task that failed.
	RemoveFailed bool
	Timeout      time.Duration
	BranchPrefix string
	DryRun       bool
	// Step, if set, is called between the steps that a crash can separate.
	Step func(name string)
}

// Result is the state of each task after a run, in the order of their dependencies.
type Result struct {
	Tasks []Task
	// Log is the run's own log.
	Log string
}

// job is a task in this run.
type job struct {
	spec spec.Spec
	Task
	// lock is nil if the task is not ours to run or record.
	lock  *disk.Lock
	needs []*job
	// waiting is set until the job starts or is found blocked. It, running and
	// since belong to the scheduler; the rest is the job's own while it runs.
	waiting, running bool
	since            time.Time
}

type run struct {
	Options
	w       *workspace.Workspace
	store   store
	id      string
	journal *journal
	jobs    []*job
	// checkout is where tasks run without worktrees.
	checkout workspace.Site
}

// Run runs the specs' tasks. If ctx ends, it stops the agents, winds their
// tasks up, and returns the cause together with the result.
func Run(ctx context.Context, w *workspace.Workspace, specs []spec.Spec, opts Options, report Reporter) (Result, error) {
	r := &run{Options: opts, w: w, store: storeOf(w), id: state.NewID(), journal: &journal{Reporter: report}}
	if err := r.prepare(ctx); err != nil {
		return Result{}, err
	}
	defer r.journal.close()
	err := r.enlist(ctx, specs)
	for _, j := range r.jobs {
		if j.lock != nil {
			defer j.lock.Unlock()
		}
	}
	if err != nil {
		return Result{}, err
	}
	if r.blockDependents(); !opts.DryRun {
		err = r.schedule(ctx)
	}
	result := Result{Log: r.journal.path}
	for _, j := range r.jobs {
		result.Tasks = append(result.Tasks, j.Task)
	}
	return result, err
}

func (r *run) prepare(ctx context.Context) (err error) {
	if r.Parallel == 0 {
		r.checkout, err = r.w.Locate(ctx, "", workspace.LocateOptions{Here: true, Port: !r.DryRun})
		if problem.Is(err, "not_found") {
			err = problem.New(problem.Usage, "bad_usage", "there is no checkout here to run tasks in: use --parallel")
		}
	} else {
		_, err = r.w.Claims(ctx) // A damaged claims file would fail every task in turn.
	}
	if err != nil || r.DryRun {
		return err
	}
	return r.journal.open(r.store.logs, r.id)
}

// enlist decides which tasks are to run, and takes their locks.
func (r *run) enlist(ctx context.Context, specs []spec.Spec) error {
	if !r.DryRun {
		queue, err := r.w.State().Queue(ctx, "tasks", nil)
		if err != nil {
			return err
		}
		defer queue.Unlock()
		if _, err := r.windUpDeadRuns(ctx); err != nil {
			return err
		}
	}
	byID := map[string]*job{}
	for _, s := range specs {
		j := &job{spec: s}
		byID[s.ID], r.jobs = j, append(r.jobs, j)
		if err := r.admit(ctx, j); err != nil {
			return err
		}
		for _, id := range s.DependsOn {
			if byID[id] == nil { // It may have been completed by an earlier run.
				earlier, err := r.store.load(id)
				if byID[id] = (&job{Task: earlier}); err != nil {
					return err
				}
			}
			j.needs = append(j.needs, byID[id])
		}
	}
	return nil
}

func (r *run) admit(ctx context.Context, j *job) (err error) {
	s := j.spec
	if !r.DryRun {
		if j.lock, err = r.store.lock(s.ID); err != nil {
			return err
		}
	}
	if j.Task, err = r.store.load(s.ID); err != nil {
		return err
	}
	var unmerged string
	if j.Stage == finished && !j.Merged && (r.Merge || j.Hash != s.Hash()) {
		if unmerged, err = r.unmergedTip(ctx, j.Task); err != nil {
			return err
		}
	}
	switch {
	case s.Status == spec.Completed || s.Status == spec.Cancelled:
		j.Task = Task{ID: s.ID, Status: Status(s.Status), Detail: "its spec says so", Skipped: true}
	case j.Status == Completed && j.Hash == s.Hash() && unmerged == "":
		j.Skipped = true
	case unmerged != "" && j.Hash != s.Hash() && (j.Spec != s.Path && disk.Exists(j.Spec) || j.Tip != "" && j.Tip != unmerged):
		// Starting afresh would put finished work, or someone's commits on top of it, into a rescue that expires.
		j.Status, j.Detail = Blocked, fmt.Sprintf("the branch %s holds unmerged work for %s: merge or delete it first", j.Branch, j.Spec)
	case j.lock == nil && !r.DryRun:
		j.Task = Task{ID: s.ID, Status: Blocked, Detail: "another run has this task"}
	default:
		if j.Hash != s.Hash() {
			j.Stage = ""
		}
		j.Spec, j.Hash, j.Status, j.Detail, j.waiting = s.Path, s.Hash(), Pending, "", true
		return r.save(j)
	}
	if j.lock != nil {
		j.lock.Unlock()
		j.lock = nil
	}
	return nil
}

// unmergedTip returns the tip of a task's branch, unless that is gone or has landed.
func (r *run) unmergedTip(ctx context.Context, task Task) (string, error) {
	tip, err := r.w.Tip(ctx, task.attempt())
	if tip == "" {
		return "", err
	}
	if landed, _ := r.w.Landed(ctx, tip); landed {
		return "", nil
	}
	return tip, nil
}

func (r *run) save(j *job) error {
	if j.lock == nil {
		return nil
	}
	return r.store.save(j.Task)
}

// blockDependents blocks the waiting jobs that need one which will not complete.
func (r *run) blockDependents() {
	for _, j := range r.jobs {
		if !j.waiting {
			continue
		}
		i := slices.IndexFunc(j.needs, func(need *job) bool { return !need.waiting && !need.running && need.Status != Completed })
		if i < 0 {
			continue
		}
		j.waiting, j.Status = false, Blocked
		j.Detail = fmt.Sprintf("it depends on %s (%s)", j.needs[i].ID, cmp.Or(j.needs[i].Status, "unknown"))
		if err := r.save(j); err != nil {
			r.journal.Warn(err.Error())
		}
	}
}

// ready reports whether a job can start now. Jobs whose files overlap take turns.
func (r *run) ready(j *job, running []*job) bool {
	return j.waiting && !slices.ContainsFunc(j.needs, func(need *job) bool { return need.waiting || need.running }) &&
		!slices.ContainsFunc(running, func(other *job) bool {
			_, _, overlap := glob.Overlap(j.spec.TargetFiles, other.spec.TargetFiles)
			return overlap
		})
}

func (r *run) schedule(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	ended := make(chan *job)
	var running []*job
	defer func() { // Also on a panic here: no agent may outlive the run.
		stop(errors.New("the run has ended"))
		for range running {
			<-ended
		}
		r.journal.Progress("")
	}()
	for halted, tick := false, time.Tick(500*time.Millisecond); ; {
		for _, j := range r.jobs {
			if ctx.Err() == nil && !halted && len(running) < max(r.Parallel, 1) && r.ready(j, running) {
				j.waiting, j.running, j.since, running = false, true, time.Now(), append(running, j)
				go func() {
					r.supervise(ctx, stop, j)
					ended <- j
				}()
			}
		}
		if len(running) == 0 {
			return context.Cause(ctx)
		}
		r.showProgress(running)
		select {
		case <-tick:
		case j := <-ended:
			j.running, running = false, slices.DeleteFunc(running, func(other *job) bool { return other == j })
			if halted = r.Parallel == 0 && j.Status != Completed; ctx.Err() == nil {
				r.blockDependents()
			}
		}
	}
}

// supervise runs a job to its end. A panic stops the whole run as a signal would.
func (r *run) supervise(ctx context.Context, stop context.CancelCauseFunc, j *job) {
	a := r.newAttempt(&j.Task)
	guarded := func(do func()) {
		defer func() {
			if cause := recover(); cause != nil {
				stop(fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()))
			}
		}()
		do()
	}
	guarded(func() { a.work(ctx, j) })
	if j.Status == InProgress {
		guarded(func() { a.windUp(ctx) })
	}
}

func (r *run) showProgress(running []*job) {
	var names []string
	for _, j := range running {
		names = append(names, fmt.Sprintf("%s %ds", j.spec.ID, int(time.Since(j.since).Seconds())))
	}
	queued := 0
	for _, j := range r.jobs {
		if j.waiting {
			queued++
		}
	}
	r.journal.Progress(fmt.Sprintf("%d of %d done, %d queued, running: %s", len(r.jobs)-queued-len(running), len(r.jobs), queued, strings.Join(names, ", ")))
}

func (r *run) step(name string) {
	if r.Step != nil {
		r.Step(name)
	}
}
