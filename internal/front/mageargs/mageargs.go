// Package mageargs translates a command line in aw's style into Mage's, which
// has neither "--flag value" nor optional arguments.
//
// Start at Magefile.Translate. pack.go explains how the result reaches a target.
package mageargs

import (
	"slices"
	"strings"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/cli"
)

// carrier is the target that runs the commands which have no target of their own.
const carrier = "status"

// Magefile is what the translation must know about its surroundings.
type Magefile struct {
	// Commands are activework's commands.
	Commands []cli.Command
	// Prefix is the name under which our targets are imported, or "".
	Prefix string
	// Target reports whether a word is one of the user's own targets, and how
	// many arguments that takes.
	Target func(word string) (arguments int, isTarget bool)
	// Alias is Target for the user's aliases. It is slower.
	Alias func(word string) (arguments int, isAlias bool)
	// Exists reports whether a word is the name of a worktree or the like.
	Exists func(word string) bool
}

// Translate rewrites the arguments of our commands, and leaves all others alone.
func (m Magefile) Translate(args []string) ([]string, error) {
	t := &translation{Magefile: m, rest: args}
	t.keepMagesOwnFlags()
	for len(t.rest) > 0 {
		if command, ours := t.command(t.rest[0]); ours {
			t.next()
			if err := t.translate(command); err != nil {
				return nil, err
			}
			continue
		}
		// Asking Mage about a target is slow, so stop if none of our commands can follow.
		if !slices.ContainsFunc(t.rest, m.Spells) {
			t.keep(len(t.rest))
			break
		}
		arguments, _ := m.usersTargetOrAlias(t.rest[0])
		t.keep(1 + arguments)
	}
	return t.out, nil
}

// translation is a command line that is being read from left to right.
type translation struct {
	Magefile
	rest, out []string
}

// keep passes the next n words on as they are.
func (t *translation) keep(n int) {
	n = min(n, len(t.rest))
	t.out = append(t.out, t.rest[:n]...)
	t.rest = t.rest[n:]
}

func (t *translation) next() string {
	word := t.rest[0]
	t.rest = t.rest[1:]
	return word
}

// keepMagesOwnFlags passes on the flags that a compiled magefile takes before any target.
func (t *translation) keepMagesOwnFlags() {
	for len(t.rest) > 0 && strings.HasPrefix(t.rest[0], "-") {
		if t.rest[0] == "-t" { // The only one with a value.
			t.keep(1)
		}
		t.keep(1)
	}
}

// prefixed returns a word as it is typed under the magefile's prefix.
func (m Magefile) prefixed(word string) string {
	if m.Prefix == "" {
		return word
	}
	return m.Prefix + ":" + word
}

func (m Magefile) target(command string) string { return m.prefixed(api.TargetName(command)) }

func isReleasedTarget(name string) bool { return slices.Contains(api.ReleasedTargets, name) }

// IsReleasedTarget reports whether a word is one of the functions of the package tasks, as Mage spells it.
func (m Magefile) IsReleasedTarget(word string) bool {
	return slices.ContainsFunc(api.ReleasedTargets, func(name string) bool { return strings.EqualFold(word, m.target(name)) })
}

// Spells reports whether a word is one of our commands, by its name or an alias.
func (m Magefile) Spells(word string) bool {
	_, found := m.spelling(word)
	return found
}

// spelling finds the command that a word spells.
func (m Magefile) spelling(word string) (cli.Command, bool) {
	for _, command := range m.Commands {
		for _, name := range append([]string{command.Name}, command.Aliases...) {
			if strings.EqualFold(word, m.target(name)) || word == m.prefixed(name) {
				return command, true
			}
		}
	}
	return cli.Command{}, false
}

// usersTargetOrAlias reports whether a word is one of the user's targets or aliases, and how many arguments that takes.
func (m Magefile) usersTargetOrAlias(word string) (arguments int, found bool) {
	if arguments, isTarget := m.Target(word); isTarget {
		return arguments, true
	}
	return m.Alias(word)
}

// command finds the command that a word runs. A target or alias of the user's wins
// over our command of the same name, unless ours is a released target.
func (m Magefile) command(word string) (cli.Command, bool) {
	command, found := m.spelling(word)
	if !found || m.IsReleasedTarget(word) {
		return command, found
	}
	_, theirs := m.usersTargetOrAlias(word)
	return command, !theirs
}
