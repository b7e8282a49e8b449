package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
)

func (c *invocation) doctorCommand() *cobra.Command {
	var req app.DoctorRequest
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Explain where the claims file, git and the disk disagree",
		Long: `Explain where the claims file, git and the disk disagree.

It exits 1 while problems remain. --fix repairs those that need no decision,
among them a damaged claims file or record, and a repository that was moved.`,
		Args: cobra.NoArgs,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, _ []string) error {
			diagnosis, err := session.Doctor(ctx, req)
			present(c, diagnosis, c.showDiagnosis)
			return err
		}),
	}
	cmd.Flags().BoolVar(&req.Fix, "fix", false, "repair what can be repaired safely")
	return cmd
}

func (c *invocation) showDiagnosis(diagnosis *api.Diagnosis) {
	show := func(label string, findings []api.Finding) {
		for _, finding := range findings {
			c.say(label+": "+finding.Message, finding.Hints...)
		}
	}
	show("fixed", diagnosis.Fixed)
	show("problem", diagnosis.Problems)
	show("note", diagnosis.Notes)
	if diagnosis.Clean {
		c.say("No problems found")
	}
}
