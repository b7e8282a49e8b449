package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/config"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/trust"
)

type trustJSON struct {
	Trusted []settingJSON `json:"trusted"`
	failed
}

type settingJSON struct {
	Key     string `json:"key"`
	Command string `json:"command"`
}

func (a *app) trustCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Allow the commands in .activework.yaml to run",
		Long: `Allow the commands in .activework.yaml to run.

It records their hashes in your configuration folder. A command that changes
must be trusted again.`,
		Args: cobra.NoArgs,
		RunE: a.inRepo(func(_ context.Context, w *workspace.Workspace, _ string) error {
			settings, err := w.Trust()
			if err != nil {
				return err
			}
			for _, setting := range settings {
				a.say("Trusted " + setting.Key + ": " + setting.Command)
			}
			if len(settings) == 0 {
				a.say("Nothing to trust: " + config.FileName + " has no commands")
			}
			a.answer = &trustJSON{Trusted: each(settings, func(s trust.Setting) settingJSON { return settingJSON(s) })}
			return nil
		}),
	}
}
