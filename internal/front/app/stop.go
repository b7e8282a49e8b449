package app

import (
	"context"

	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
)

// StopAgentsAndTasks ends the live agents among the names, and gives the other names to Stop.
// Force allows it to end the agents of other owners.
func (s *Session) StopAgentsAndTasks(ctx context.Context, names []string, force bool) (*api.Stopped, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	answer := &api.Stopped{Work: api.Work{Tasks: []api.Task{}}}
	var tasks []string
	var failures []*problem.Error
	for _, name := range names {
		found, err := live.Find(v, name, "stop")
		if s.meansTask(ctx, name, found, err) {
			tasks = append(tasks, name)
			continue
		}
		if problem.Is(err, problem.NoAgent) {
			err = problem.New(problem.Failed, problem.NotFound, "there is no agent or task named %q", name).Hint(problem.Run("list them", "status"))
		}
		if err == nil {
			found, err = live.Stop(ctx, v, found, force)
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
