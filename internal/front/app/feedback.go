package app

import (
	"context"

	"github.com/activework/activework/internal/branch/publish"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/problem"
)

// Feedback says what stands between a branch and its merge. It pushes nothing, so the request must ask for no change.
func (s *Session) Feedback(ctx context.Context, req ProposeRequest) (*api.FeedbackReport, error) {
	if req != (ProposeRequest{Name: req.Name, DryRun: req.DryRun}) {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--feedback changes nothing: leave out the flags that describe a pull request")
	}
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	report, err := publish.ReadFeedback(ctx, w, req.Name)
	if err != nil {
		return nil, err
	}
	return api.NewFeedbackReport(report, req.DryRun), nil
}
