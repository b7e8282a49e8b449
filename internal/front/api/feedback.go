package api

import (
	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/publish"
	"github.com/activework/activework/internal/sys/text"
)

// FeedbackReport is the answer of pr --feedback.
type FeedbackReport struct {
	Proposed
	Verdict forge.Decision `json:"verdict"`
	// Reason completes "The pull request 12 …". It is "" if the pull request may merge.
	Reason   string     `json:"reason"`
	Feedback []Feedback `json:"feedback"`
	LeftOut  int        `json:"left_out"`
}

// Feedback is what is wrong with some work.
type Feedback struct {
	Kind  feedback.Kind `json:"kind"`
	Files []string      `json:"files"`
	Text  string        `json:"text"`
	URL   string        `json:"url"`
}

// NewFeedbackReport describes what stands between a branch and its merge.
func NewFeedbackReport(report *publish.Report, dryRun bool) *FeedbackReport {
	pull := report.Pull
	branch := ProposedBranch{Name: report.Name, Branch: report.Branch, Base: pull.Base, Number: &pull.Number, URL: pull.URL}
	return &FeedbackReport{
		Proposed: Proposed{ProposedBranch: branch, DryRun: dryRun},
		Verdict:  report.Verdict.Decision,
		Reason:   text.Printable(report.Verdict.Reason),
		Feedback: List(Each(report.Feedback, newFeedback)),
		LeftOut:  report.LeftOut,
	}
}

func newFeedback(each feedback.Feedback) Feedback {
	return Feedback{Kind: each.Kind, Files: List(each.Files), Text: each.Text, URL: each.Rest}
}
