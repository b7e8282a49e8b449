// Package mageargs translates a command line in aw's style into Mage's, which
// has neither "--flag value" nor optional arguments.
package mageargs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/cli"
	"github.com/activework/activework/internal/problem"
)

// Separator joins several arguments into the one value that a target can take.
const Separator = "\n"

// Magefile is what the translation must know about its surroundings.
type Magefile struct {
	// Prefix is the name under which our targets are imported, or "".
	Prefix string
	// Target reports whether a word is one of the user's own targets, and how
	// many arguments that takes.
	Target func(word string) (arguments int, isTarget bool)
	// Alias reports whether a word is one of the user's aliases. It may be slow.
	Alias func(word string) bool
	// Exists reports whether a word is the name of a worktree.
	Exists func(word string) bool
}

// Translate rewrites the arguments of our targets, and leaves all others alone.
func (m Magefile) Translate(args []string) ([]string, error) {
	t := &translation{Magefile: m, commands: cli.Shared(), rest: args}
	// A compiled magefile takes Mage's own flags first.
	for len(t.rest) > 0 && strings.HasPrefix(t.rest[0], "-") {
		if t.keep(1); t.out[len(t.out)-1] == "-t" {
			t.keep(1)
		}
	}
	for len(t.rest) > 0 {
		if command, ours := t.command(t.rest[0]); ours {
			t.rest = t.rest[1:]
			if err := t.translate(command); err != nil {
				return nil, err
			}
			continue
		}
		// There is nothing more to do, and so no need to ask Mage, unless one of ours may follow.
		if !slices.ContainsFunc(t.rest, func(word string) bool { _, _, ours := t.spelling(word); return ours }) {
			t.keep(len(t.rest))
			break
		}
		arguments, _ := m.Target(t.rest[0])
		t.keep(1 + arguments)
	}
	return t.out, nil
}

type translation struct {
	Magefile
	commands  []cli.Command
	rest, out []string
}

func (t *translation) keep(n int) {
	n = min(n, len(t.rest))
	t.out, t.rest = append(t.out, t.rest[:n]...), t.rest[n:]
}

func (t *translation) next() string {
	word := t.rest[0]
	t.rest = t.rest[1:]
	return word
}

func (t *translation) target(command string) string {
	return strings.TrimPrefix(t.Prefix+":"+cli.TargetName(command), ":")
}

func fold(word string) string { return strings.ToLower(strings.ReplaceAll(word, "-", "")) }

// spelling finds the command that a word spells, by its name or an alias.
func (t *translation) spelling(word string) (command cli.Command, alias, found bool) {
	for _, command := range t.commands {
		for i, name := range append([]string{command.Name}, command.Aliases...) {
			if strings.EqualFold(word, t.target(name)) || word == strings.TrimPrefix(t.Prefix+":"+name, ":") {
				return command, i > 0, true
			}
		}
	}
	return cli.Command{}, false, false
}

// command is spelling, except that an alias gives way to a target of the user's.
func (t *translation) command(word string) (cli.Command, bool) {
	command, alias, found := t.spelling(word)
	if alias {
		_, theirs := t.Target(word)
		found = !theirs
	}
	return command, found
}

// translate consumes the flags and arguments of one of our targets.
func (t *translation) translate(command cli.Command) error {
	t.out, t.commands = append(t.out, t.target(command.Name)), cli.Shared() // Flags remember their values.
	var operands []string
	param := cmp.Or(operandParam(command), "name")
	for len(t.rest) > 0 {
		word := t.rest[0]
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-"), "=")
		switch {
		case word == "--" && len(t.rest) > 1 && command.Operand != "":
			t.next()
			operands = append(operands, t.next())
		case strings.HasPrefix(word, "-") && command.Operand != "" && (name == param || name == strings.ToLower(command.Operand)):
			if t.next(); !hasValue && len(t.rest) > 0 {
				value = t.next()
			}
			operands = append(operands, value)
		case strings.HasPrefix(word, "-"):
			if err := t.flag(command, name, value, hasValue); err != nil {
				return err
			}
		default:
			if isOperand, err := t.isOperand(command, word, len(operands)); !isOperand {
				return t.finish(command, param, operands, err)
			}
			operands = append(operands, t.next())
		}
	}
	return t.finish(command, param, operands, nil)
}

// operandParam is the target's parameter for a command that takes several arguments.
func operandParam(command cli.Command) string {
	if command.Many {
		return strings.ToLower(command.Operand) + "s"
	}
	return ""
}

func (t *translation) finish(command cli.Command, param string, operands []string, err error) error {
	if err == nil && len(operands) > 1 && !command.Many {
		err = badUsage(command, "%s takes one name, not %d", t.target(command.Name), len(operands))
	}
	if len(operands) > 0 {
		t.out = append(t.out, "-"+param+"="+strings.Join(operands, Separator))
	}
	return err
}

// isOperand tells an argument from the next target of a chain.
func (t *translation) isOperand(command cli.Command, word string, taken int) (bool, error) {
	if command.Required && taken == 0 {
		return true, nil
	}
	_, isTarget := t.command(word)
	if !isTarget {
		_, isTarget = t.Target(word)
	}
	if command.Operand == "" || taken > 0 && !command.Many {
		if isTarget || t.Alias(word) {
			return false, nil
		}
		// Mage would run our target before it noticed the stray word.
		return false, badUsage(command, "%q is neither an argument of %s nor a target", word, t.target(command.Name))
	}
	if isTarget && command.Operand == "NAME" && t.Exists(word) {
		return false, problem.New(problem.Usage, problem.AmbiguousWord, "%q is both a Mage target and the name of a worktree", word).
			Hint(problem.Run("if you mean the worktree", command.Name, "-name="+word))
	}
	return !isTarget, nil
}

func (t *translation) flag(command cli.Command, name, value string, hasValue bool) error {
	word := t.next()
	i := slices.IndexFunc(command.Flags, func(flag cli.Flag) bool { return fold(flag.Name) == fold(name) })
	if i < 0 {
		flag, _, _ := strings.Cut(word, "=")
		return badUsage(command, "unknown flag: %s", flag)
	}
	flag := command.Flags[i]
	switch {
	case hasValue:
	case flag.Bare != "":
		value = flag.Bare
	case len(t.rest) == 0:
		return badUsage(command, "flag needs an argument: %s", word)
	default:
		value = t.next()
	}
	parsed, err := flag.Parse(value)
	if err != nil {
		return badUsage(command, "invalid argument %q for --%s: %v", value, flag.Name, err)
	}
	t.out = append(t.out, "-"+fold(flag.Name)+"="+parsed)
	return nil
}

func badUsage(command cli.Command, format string, args ...any) error {
	return problem.New(problem.Usage, problem.BadUsage, format, args...).Hint(problem.Run("usage", command.Name, "--help"))
}
