package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/result"
)

func (c *invocation) initCommand() *cobra.Command {
	var req app.InitRequest
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set a repository up: configuration, Make, Mage and agent hooks",
		Long: `Set a repository up: configuration, Make, Mage and agent hooks.

It writes a commented .activework.yaml in the main checkout. It never
overwrites, so it is safe to repeat. No other command needs it.`,
		Args: cobra.NoArgs,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, _ []string) error {
			req.Wrappers = Wrappers()
			done, err := session.Init(ctx, req)
			present(c, done, func(done *api.Init) { c.showInit(session.Dir(), done) })
			return err
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&req.Make, "make", false, "add scripts/activework.mk, and include it from the Makefile")
	flags.BoolVar(&req.Mage, "mage", false, "add a magefile that imports the targets")
	flags.BoolVar(&req.Install, "install", false, "with --mage, run the go commands that fetch activework, instead of printing them")
	flags.BoolVar(&req.Claude, "claude", false, "add hooks to .claude/settings.json")
	flags.BoolVar(&req.Codex, "codex", false, "add hooks to .codex/hooks.json")
	flags.BoolVar(&req.Gemini, "gemini", false, "add hooks to .gemini/settings.json")
	flags.BoolVar(&req.MCP, "mcp", false, "list aw mcp in .mcp.json, and in the settings of Codex and Gemini if those are chosen")
	flags.BoolVar(&req.GitHooks, "git-hooks", false, "have git run check --staged before each commit")
	return cmd
}

// showInit lists the files, relative to dir where they are below it.
func (c *invocation) showInit(dir string, done *api.Init) {
	show := func(verb string, files []string) {
		for _, file := range files {
			c.say(verb + " " + result.ShortPath(dir, filepath.Join(c.rootDir, file)))
		}
	}
	show("Created", done.Created)
	show("Updated", done.Updated)
	show("Unchanged:", done.Unchanged)
	if done.Installed {
		c.say("Added activework to the magefile's Go module")
	}
	for _, warning := range done.Warnings {
		c.Warn(warning)
	}
	if len(done.NextHints) > 0 {
		c.say("To finish:", done.NextHints...)
	}
}
