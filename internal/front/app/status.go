package app

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/doctor"
	"github.com/activework/activework/internal/worktree/status"
)

// StatusRequest adjusts Status.
type StatusRequest struct {
	// Fetch fetches from the remote first.
	Fetch bool
}

// Status describes every worktree, claim and task.
func (s *Session) Status(ctx context.Context, req StatusRequest) (*api.Status, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	if err := refreshShared(ctx, w, req.Fetch); err != nil {
		return nil, err
	}
	read, err := status.Read(ctx, w, req.Fetch)
	if err != nil {
		return nil, err
	}
	tasks, err := currentTasks(ctx, read.View)
	if err != nil {
		return nil, err
	}
	answer := s.front.Status(read)
	answer.Tasks = s.describeTasks(ctx, read.View, tasks)
	for i := range answer.Worktrees {
		alignNextSteps(&answer.Worktrees[i], answer.Tasks)
	}
	return answer, nil
}

// alignNextSteps gives a worktree the next step of its task, so that nobody is told to commit, push or merge work
// that is not ready. A worktree that is in trouble or has a running agent keeps its own step. If an operation is
// unfinished in the worktree and the task needs attention, the task gets the worktree's step instead.
func alignNextSteps(worktree *api.WorktreeStatus, tasks []api.Task) {
	at := slices.IndexFunc(tasks, func(t api.Task) bool {
		return t.Worktree == worktree.Path || t.Branch != "" && t.Branch == worktree.Branch
	})
	if at < 0 {
		return
	}
	t := tasks[at]
	isPausedByTask := worktree.Trouble == problem.InProgress && t.HasPausedMerge
	switch {
	case worktree.Trouble == problem.InProgress && !isPausedByTask && t.Status == task.NeedsAttention:
		tasks[at].Next = worktree.Next // No other step works until this one is done.
	case worktree.Trouble != "" && !isPausedByTask:
	case worktree.HasRunningAgent:
	case t.Next != "":
		worktree.Next = t.Next
	case t.Status == task.InProgress:
		worktree.Next = status.RunningTaskHint().Label
	case t.Status != task.Completed:
		worktree.Next = ""
	}
}

// DoctorRequest adjusts Doctor.
type DoctorRequest struct {
	// Fix repairs what can be repaired safely.
	Fix bool
}

// Doctor explains where the claims file, git and the disk disagree. Problems that remain are an error.
func (s *Session) Doctor(ctx context.Context, req DoctorRequest) (*api.Diagnosis, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	examine := doctor.Examine
	if req.Fix {
		examine = doctor.Repair
	}
	findings, err := examine(ctx, w)
	diagnosis := s.front.Diagnosis(append(findings, doctor.ExamineShared(ctx, w)...))
	if err != nil {
		diagnosis.Clean = false
		return diagnosis, err
	}
	if !diagnosis.Clean {
		return diagnosis, problem.New(problem.Failed, problem.ProblemsFound, "found %s", text.Count(len(diagnosis.Problems), "problem"))
	}
	return diagnosis, nil
}
