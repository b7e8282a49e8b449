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

// Status describes every worktree, claim and task, after fetching if that is asked for.
func (s *Session) Status(ctx context.Context, fetch bool) (*api.Status, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	if err := refreshShared(ctx, w, fetch); err != nil {
		return nil, err
	}
	read, err := status.Read(ctx, w, fetch)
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
		if at >= 0 && t.Status == task.NeedsAttention { // Its work is not to be committed or pushed as it is.
			answer.Worktrees[at].Next = t.Next
		}
	}
	return answer, nil
}

// Doctor explains what disagrees, and with fix repairs what it safely can.
// Problems that remain are an error.
func (s *Session) Doctor(ctx context.Context, fix bool) (*api.Diagnosis, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	examine := doctor.Examine
	if fix {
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
