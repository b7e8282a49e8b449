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

// DropNotes takes back the notes that are waiting for a task.
func (s *Session) DropNotes(ctx context.Context, id string) (*api.DroppedNotes, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	count, err := runner.DropNotes(v, id)
	if err != nil {
		return nil, err
	}
	return &api.DroppedNotes{Name: id, Dropped: count}, nil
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

// meansTask reports whether a name stands for a task, given what live.Find returned for the name.
// If a task and a running agent have the same name, the name stands for the agent.
func (s *Session) meansTask(ctx context.Context, name string, found live.NamedAgent, findErr error) bool {
	noAgentRuns := problem.Is(findErr, problem.NoAgent) || findErr == nil && !found.IsRunning()
	return noAgentRuns && slices.Contains(s.TaskIDs(ctx), name)
}

// sendToTask leaves the message as a note for a task.
func sendToTask(ctx context.Context, v *view.View, id, note string) (live.Sent, error) {
	if err := runner.SendNote(ctx, v, id, note); err != nil {
		return live.Sent{}, err
	}
	return live.Sent{Name: id, Status: live.Queued, Detail: "its agent gets the note when work next runs it"}, nil
}

func sendToAll(ctx context.Context, v *view.View, message string) (*api.Sent, error) {
	agents, err := live.OtherAgents(v)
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

	answer := &api.Sent{Sent: []api.SentTo{}}
	for i, sent := range results {
		if failures[i] == nil {
			answer.Sent = append(answer.Sent, api.SentTo(sent))
		}
	}
	return answer, errors.Join(failures...)
}
