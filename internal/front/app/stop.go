package app

import (
	"context"

	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
)

// StopAgentsAndTasks ends the live agents among the names, and gives the other names to Stop.
func (s *Session) StopAgentsAndTasks(ctx context.Context, names []string) (*api.Stopped, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	answer := &api.Stopped{Work: api.Work{Tasks: []api.Task{}}}
	var tasks []string
	var failures []*problem.Error
	for _, name := range names {
		found, err := live.Find(v, name, "stop")
		if problem.Is(err, problem.NoAgent) || s.meansTask(ctx, name, found, err) {
			tasks = append(tasks, name)
			continue
		}
		if err == nil {
			found, err = live.Stop(ctx, v, found)
		}
		if err != nil {
			failures = append(failures, problem.From(err))
			continue
		}
		answer.Agents = append(answer.Agents, api.NewAgentState(found))
	}
	if len(tasks) > 0 {
		stopped, err := s.Stop(ctx, tasks)
		if stopped != nil {
			answer.Work = *stopped
		}
		if err != nil {
			failures = append(failures, problem.From(err))
		}
	}
	if len(answer.Agents)+len(answer.Tasks) == 0 {
		return nil, problem.Join(failures)
	}
	return answer, problem.Join(failures)
}
