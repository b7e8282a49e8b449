package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// helpLine is a command in the short help. Its summary is brief enough for 80 columns.
type helpLine struct{ command, summary string }

// helpGroup is a heading in the short help, and the commands below it.
type helpGroup struct {
	title string
	lines []helpLine
}

// everydayHelp is the short help, which must fit in 40 lines. "aw help all" has every command.
var everydayHelp = []helpGroup{
	{"Start work:", []helpLine{
		{"worktree", "Create a worktree and its branch, and claim it"},
		{"start", "Start a coding agent in a worktree"},
		{"cd", "Change to a worktree (needs shell-init)"},
		{"work", "Run a batch of tasks, in parallel if you like"},
	}},
	{"Follow it:", []helpLine{
		{"status", "Show all work, and the next step for each"},
		{"diff", "Show a worktree's work, committed or not"},
		{"send", "Send a message to an agent or a task"},
		{"wait", "Wait for agents to finish their turn"},
		{"ui", "Watch everything on one screen"},
	}},
	{"Land it:", []helpLine{
		{"sync", "Bring a worktree up to date"},
		{"merge", "Land a branch on trunk, in this clone"},
		{"pr", "Push a branch, and open its pull request"},
		{"finish", "Merge the pull request, and clean up"},
	}},
	{"Clean up, and fix slips:", []helpLine{
		{"release-and-cleanup", "Release your claim, and remove its worktree"},
		{"cleanup", "Remove everything that is safe to remove"},
		{"rename", "Rename a worktree, its branch and its claim"},
		{"undo", "Take a checkout back to its last checkpoint"},
		{"restore", "Bring back a removed worktree or branch"},
	}},
	{"Set up:", []helpLine{
		{"init", "Set a repository up for Make, Mage and agents"},
		{"doctor", "Find problems, and repair them"},
	}},
}

// shortNames maps a command to its short name, if it has one. Under Mage these words are left to the user's own targets.
var shortNames = map[string]string{"worktree": "new", "status": "ls", "release-and-cleanup": "rm"}

// addHelp gives root its short help, "help all", the short names and the suggestions. Call it after the commands are added.
func addHelp(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		cmd.SuggestFor = guesses[cmd.Name()]
		if short := shortNames[cmd.Name()]; short != "" {
			cmd.Aliases = append(cmd.Aliases, short)
		}
	}
	root.DisableSuggestions = true // unknownCommand gives them as hints instead.
	fullHelp := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd == root {
			_, _ = fmt.Fprint(cmd.OutOrStdout(), shortHelp(root))
		} else {
			fullHelp(cmd, args)
		}
	})
	root.SetHelpCommand(helpCommand(root, func() { fullHelp(root, nil) }))
}

func helpCommand(root *cobra.Command, showAll func()) *cobra.Command {
	return &cobra.Command{
		Use:   "help [COMMAND|all]",
		Short: "Explain a command, or list all commands",
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			topics := []string{"all"}
			for _, cmd := range root.Commands() {
				if cmd.IsAvailableCommand() {
					topics = append(topics, cmd.Name())
				}
			}
			return topics, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if slices.Equal(args, []string{"all"}) {
				showAll()
				return nil
			}
			cmd, _, err := root.Find(args)
			if err != nil {
				return unknownCommand(root, args[0])
			}
			cmd.InitDefaultHelpFlag()
			return cmd.Help()
		},
	}
}

func shortHelp(root *cobra.Command) string {
	var help strings.Builder
	fmt.Fprintf(&help, "%s.\n\nUsage: aw COMMAND [NAME] [FLAGS]\n", root.Short)
	for _, group := range everydayHelp {
		fmt.Fprintf(&help, "\n%s\n", group.title)
		for _, line := range group.lines {
			name := line.command
			if short := shortNames[name]; short != "" {
				name = short + ", " + name
			}
			fmt.Fprintf(&help, "  %-23s  %s\n", name, line.summary)
		}
	}
	help.WriteString("\n\"aw help COMMAND\" explains a command and its flags.\n\"aw help all\" lists every command.\n")
	return help.String()
}
