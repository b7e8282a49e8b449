package app

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/runner"
)

// SendRequest is a message, and who gets it.
type SendRequest struct {
	Name string
	// All sends it to every running agent but the caller, in place of Name.
	All  bool
	Text string
}

// WaitRequest says which agents Wait waits for.
type WaitRequest = live.WaitRequest

// Send gives a message to an agent, or to all.
func (s *Session) Send(ctx context.Context, req SendRequest) (*api.Sent, error) {
	if req.All == (req.Name != "") {
		return nil, problem.New(problem.Usage, problem.BadUsage, "give either a name or --all")
	}
	message, err := live.CleanText(req.Text)
	if err != nil {
		return nil, err
	}
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	if req.All {
		return sendToAll(ctx, v, message)
	}
	sent, err := s.sendToOne(ctx, v, req.Name, message)
	if err != nil {
		return nil, err
	}
	return &api.Sent{Sent: []api.SentTo{api.SentTo(sent)}}, nil
}

func (s *Session) sendToOne(ctx context.Context, v *view.View, name, message string) (live.Sent, error) {
	to, err := live.Find(v, name, "send")
	if s.meansTask(ctx, name, to, err) {
		return sendToTask(ctx, v, name, message)
	}
	if err != nil {
		return live.Sent{}, err
	}
	return live.Send(ctx, v.Roster(), to, roster.NewMessage(v.Sender(), message))
}

// meansTask reports whether a name stands for a task, given the result of live.Find. A running agent comes first.
func (s *Session) meansTask(ctx context.Context, name string, found live.Named, err error) bool {
	noAgentRuns := problem.Is(err, problem.NoAgent) || err == nil && !found.IsRunning()
	return noAgentRuns && slices.Contains(s.TaskIDs(ctx), name)
}

// sendToTask is Send for a name that is a task's, and has no running agent.
func sendToTask(ctx context.Context, v *view.View, id, note string) (live.Sent, error) {
	if err := runner.SendNote(ctx, v, id, note); err != nil {
		return live.Sent{}, err
	}
	return live.Sent{Name: id, Status: live.Queued, Detail: "its agent gets the note when work next runs it"}, nil
}

func sendToAll(ctx context.Context, v *view.View, message string) (*api.Sent, error) {
	agents, err := live.Others(v)
	if err != nil {
		return nil, err
	}
	results := make([]live.Sent, len(agents))
	failures := make([]error, len(agents))
	from := v.Sender()
	var sending sync.WaitGroup
	for i, to := range agents {
		sending.Go(func() { results[i], failures[i] = live.Send(ctx, v.Roster(), to, roster.NewMessage(from, message)) })
	}
	sending.Wait()
	results = view.Select(results, func(sent live.Sent) bool { return sent.Status != "" })
	return &api.Sent{Sent: api.Each(results, func(sent live.Sent) api.SentTo { return api.SentTo(sent) })}, errors.Join(failures...)
}

// Wait waits until agents have stopped working.
func (s *Session) Wait(ctx context.Context, req WaitRequest) (*api.Waited, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	agents, err := live.Wait(ctx, v, req)
	if err != nil && len(agents) == 0 {
		return nil, err
	}
	return &api.Waited{Agents: api.Each(agents, api.NewAgentState)}, err
}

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

// Agents describes every live agent, by Agent.Record. It starts no process, so it is much faster than Status.
func (s *Session) Agents() map[string]*api.Agent {
	all, _ := roster.Store{Common: s.repository.Repo.Common}.All() // Status reports a record that cannot be read.
	agents := map[string]*api.Agent{}
	for _, each := range all {
		described := api.NewAgent(&each)
		agents[described.Record] = described
	}
	return agents
}
