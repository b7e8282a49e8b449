package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
)

type doctorJSON struct {
	Problems []findingJSON `json:"problems"`
	Fixed    []findingJSON `json:"fixed"`
	Notes    []findingJSON `json:"notes"`
	Clean    bool          `json:"clean"`
	failed
}

type findingJSON struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

func (a *app) doctorCommand() *cobra.Command {
	var fix bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Explain where the claims file, git and the disk disagree",
		Long: `Explain where the claims file, git and the disk disagree.

It exits 1 while problems remain. --fix repairs those that need no decision,
among them a damaged claims file and a repository that was moved.`,
		Args: cobra.NoArgs,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, _ string) error {
			findings, err := w.Doctor(ctx, fix)
			report := a.showFindings(findings)
			if err != nil {
				report.Clean = false
				return err
			}
			if !report.Clean {
				return problem.New(problem.Failed, problem.ProblemsFound, "found %s", text.Count(len(report.Problems), "problem"))
			}
			a.say("No problems found")
			return nil
		}),
	}
	cmd.Flags().BoolVar(&fix, "fix", false, "repair what can be repaired safely")
	return cmd
}

func (a *app) showFindings(findings []workspace.Finding) *doctorJSON {
	report := &doctorJSON{Problems: []findingJSON{}, Fixed: []findingJSON{}, Notes: []findingJSON{}}
	for _, f := range findings {
		label, group := "problem: ", &report.Problems
		switch {
		case f.Fixed:
			label, group, f.Hints = "fixed: ", &report.Fixed, nil
		case f.Note:
			label, group = "note: ", &report.Notes
		case f.Fixable():
			f.Hints = slices.Insert(f.Hints, 0, problem.Run("repair it", "doctor", "--fix"))
		}
		*group = append(*group, findingJSON{f.Code, f.Message, a.first(f.Hints)})
		a.say(label+f.Message, f.Hints...)
	}
	report.Clean, a.answer = len(report.Problems) == 0, report
	return report
}
