package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/sys/problem"
)

// guesses has the words that people try for each command. They run nothing, and only suggest the command.
var guesses = map[string][]string{
	"worktree":            {"add", "create", "make", "branch", "checkout", "co", "carry", "stash"},
	"start":               {"spawn", "launch", "agent"},
	"cd":                  {"switch", "go", "open", "enter"},
	"exec":                {"run", "shell"},
	"status":              {"st", "info", "ps", "worktrees", "who"},
	"diff":                {"show", "review", "changes", "compare"},
	"send":                {"tell", "message", "say"},
	"sync":                {"rebase", "update", "pull", "restack", "fetch"},
	"merge":               {"land", "ship", "integrate", "done"},
	"pr":                  {"push", "publish", "submit", "propose", "mr"},
	"finish":              {"complete"},
	"claim":               {"lock", "take"},
	"release":             {"unlock", "unclaim"},
	"release-and-cleanup": {"delete", "del", "remove", "drop", "destroy", "discard", "abandon", "close"},
	"cleanup":             {"prune", "gc", "tidy", "purge"},
	"rename":              {"mv", "move"},
	"checkpoint":          {"save", "snapshot"},
	"undo":                {"revert", "reset", "rollback"},
	"restore":             {"recover", "rescue", "undelete"},
	"stop":                {"kill", "cancel", "abort"},
	"doctor":              {"repair", "fix"},
	"init":                {"setup", "install", "config"},
	"ui":                  {"tui", "dashboard", "watch"},
}

// firstWord returns the first argument that is neither a global flag nor the value of one.
func firstWord(args []string) string {
	root := commandTree()
	root.InitDefaultHelpFlag()
	root.Flags().SetInterspersed(false)
	if err := root.ParseFlags(args); err != nil {
		return ""
	}
	return root.Flags().Arg(0)
}

// unknownCommand is the error for a word that is no command. It suggests the commands that the word may mean.
func unknownCommand(root *cobra.Command, word string) error {
	failure := problem.New(problem.Usage, problem.BadUsage, "unknown command %q", word)
	label := "did you mean"
	for _, name := range suggestions(root, word) {
		failure.Hint(problem.Run(label, name))
		label = "or"
	}
	return failure.Hint(problem.Run("usage", "", "--help"))
}

// suggestions returns the commands that list a word in guesses. If none does, it returns those with a similar spelling.
func suggestions(root *cobra.Command, word string) []string {
	var meant []string
	for _, cmd := range root.Commands() {
		if slices.Contains(cmd.SuggestFor, strings.ToLower(word)) {
			meant = append(meant, cmd.Name())
		}
	}
	if len(meant) > 0 {
		return meant
	}
	root.SuggestionsMinimumDistance = 2
	return root.SuggestionsFor(word)
}
