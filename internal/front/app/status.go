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
	answer.Tasks = s.describeTasks(read.View, tasks)
	for _, t := range answer.Tasks {
		at := slices.IndexFunc(answer.Worktrees, func(worktree api.WorktreeStatus) bool { return worktree.Path == t.Worktree })
		if at >= 0 && t.Status == task.NeedsAttention { // Do not suggest committing or pushing this work.
			answer.Worktrees[at].Next = t.Next
		}
	}
	return answer, nil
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
