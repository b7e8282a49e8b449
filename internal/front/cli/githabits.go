package cli

import (
	"slices"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// gitHabit is our command for a subcommand of "git worktree".
type gitHabit struct {
	command string
	// operands stand for the command's arguments in a hint.
	operands []string
}

// gitHabits has the words that someone who knows "git worktree" may type after "aw worktree". Each is also a valid
// name, so "aw worktree list" does create a worktree.
var gitHabits = map[string]gitHabit{
	"add":    {"worktree", []string{"NAME"}},
	"list":   {"status", nil},
	"ls":     {"status", nil},
	"remove": {"worktree-remove", []string{"NAME"}},
	"move":   {"rename", []string{"OLD", "NEW"}},
	"lock":   {"claim", []string{"NAME"}},
	"unlock": {"release", []string{"NAME"}},
	"prune":  {"cleanup", nil},
	"repair": {"doctor", nil},
	"help":   {"help", nil},
}

// gitHabitError explains why "aw worktree" has rejected its arguments, if they start with a subcommand of
// "git worktree". Otherwise it returns nil.
func gitHabitError(args []string) error {
	if len(args) == 0 {
		return nil
	}
	habit, isHabit := gitHabits[args[0]]
	if !isHabit {
		return nil
	}
	operands := habit.operands
	isInvalidName := func(word string) bool { return workspace.CheckName(word) != nil }
	if given := args[1:]; len(given) == len(operands) && !slices.ContainsFunc(given, isInvalidName) {
		operands = given
	}
	return problem.New(problem.Usage, problem.BadUsage, "worktree has no subcommands such as git's %q: it takes the name of a new worktree", args[0]).
		Hint(problem.Run("did you mean", habit.command, operands...), problem.Run("usage", "worktree", "--help"))
}

// addNameHints adds hints to the result of "aw worktree" if the name was missing, or may have been meant as a subcommand.
func (c *invocation) addNameHints(name string, created bool, err error) error {
	list := problem.Run("to list the worktrees", "status")
	_, isHabit := gitHabits[name]
	switch {
	case c.json && err != nil: // With --json, the hint must stay as it was in earlier releases.
		return err
	case name == "" && problem.Is(err, problem.InvalidName):
		return problem.From(err).Hint(problem.Run("name the new worktree", "worktree", "NAME"), list)
	case isHabit && problem.Is(err, problem.Claimed):
		return problem.From(err).Hint(list)
	case isHabit && err == nil && created:
		c.Info("That made a worktree named "+name, list, problem.RunOn("to take this one away", "release-and-cleanup", name))
	}
	return err
}
