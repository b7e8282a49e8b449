package mageargs

import (
	"slices"
	"strings"

	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/sys/problem"
)

// call is one of our commands, with the words that belong to it.
type call struct {
	cli.Command
	flags, operands, paths []string
}

// translate consumes the flags and arguments of one of our commands.
func (t *translation) translate(command cli.Command) error {
	c := &call{Command: command}
	for len(t.rest) > 0 {
		taken, err := t.takeWord(c)
		if err != nil {
			return err
		}
		if !taken {
			break
		}
	}
	switch {
	case c.Many || len(c.operands) <= c.Most:
	case c.Most == 1:
		return c.badUsage("%s takes one name, not %d", t.target(c.Name), len(c.operands))
	default:
		return c.badUsage("%s takes %d arguments, not %d", t.target(c.Name), c.Most, len(c.operands))
	}
	if len(c.operands) > 0 && c.needsOperand() {
		return c.badUsage("%s takes %d arguments, not %d", t.target(c.Name), c.Least, len(c.operands))
	}
	target := carrier
	if isReleasedTarget(c.Name) {
		target = c.Name
	}
	arguments := slices.Concat([]string{"--"}, c.operands)
	if c.TakesPaths {
		arguments = slices.Concat(c.operands, []string{"--"}, c.paths)
	}
	t.out = append(t.out, t.target(target), pack(slices.Concat([]string{c.Name}, c.flags, arguments)))
	return nil
}

// takeWord adds the next word to the call, unless it starts the next target of a chain.
func (t *translation) takeWord(c *call) (taken bool, err error) {
	switch word := t.rest[0]; {
	case word == "--" && c.TakesPaths:
		c.paths = t.rest[1:]
		t.rest = nil
		return true, nil
	case word == "--" && len(t.rest) > 1 && c.Operand != "":
		t.next()
		c.operands = append(c.operands, t.next())
		return true, nil
	case strings.HasPrefix(word, "-") && (word != "-" || !c.needsOperand()): // A lone dash stands for stdin.
		return true, t.takeFlag(c)
	}
	isOperand, err := t.isOperand(c, t.rest[0])
	if isOperand {
		c.operands = append(c.operands, t.next())
	}
	return isOperand, err
}

// isOperand tells an argument from the next target of a chain.
func (t *translation) isOperand(c *call, word string) (bool, error) {
	if c.needsOperand() {
		return true, nil
	}
	following, ours := t.command(word)
	theirs := false
	if !ours {
		_, theirs = t.Target(word)
	}
	if full := len(c.operands) >= c.Most && !c.Many; full {
		if ours || theirs || t.isAlias(word) {
			return false, nil
		}
		// Mage would run our target before it noticed the stray word.
		return false, c.badUsage("%q is neither an argument of %s nor a target", word, t.target(c.Name))
	}
	// The removals were released with one name, and whatever target followed it ran next.
	if c.Least == 0 && len(c.operands) > 0 && isReleasedTarget(c.Name) {
		return !ours && !theirs && !t.isAlias(word), nil
	}
	// A released target took the name of a later command as an argument, and still does.
	if ours && isReleasedTarget(c.Name) && !isReleasedTarget(following.Name) {
		return true, nil
	}
	if (ours || theirs) && (c.Operand == "NAME" || c.Operand == "ID") && t.Exists(word) {
		return false, problem.New(problem.Usage, problem.AmbiguousWord, "%q is both a Mage target and the name of a worktree", word).
			Hint(problem.Run("if you mean the worktree", c.Name, "-name="+word))
	}
	if ours || theirs {
		return false, nil
	}
	// The user's alias counts as a NAME only if something has that name, or if claim is about to create the name.
	return c.Operand != "NAME" || c.Name == "claim" || !t.isAlias(word) || t.Exists(word), nil
}

func (t *translation) isAlias(word string) bool {
	_, isAlias := t.Alias(word)
	return isAlias
}

func (c *call) needsOperand() bool {
	given := len(c.operands)
	if slices.Contains(c.flags, "--all=true") { // It stands in place of the name.
		given++
	}
	return given < c.Least
}

// takeFlag consumes a flag and its value. Mage's own spelling of an argument, as in -name=x, counts as a flag too.
func (t *translation) takeFlag(c *call) error {
	word := t.next()
	name, value, hasValue := strings.Cut(strings.TrimPrefix(word[1:], "-"), "=")
	if c.namesOperand(name) {
		if !hasValue && len(t.rest) > 0 {
			value = t.next()
		}
		c.operands = append(c.operands, strings.Split(value, "\n")...)
		return nil
	}
	i := slices.IndexFunc(c.Flags, func(flag cli.Flag) bool { return fold(flag.Name) == fold(name) })
	if i < 0 {
		typed, _, _ := strings.Cut(word, "=")
		return c.badUsage("unknown flag: %s", typed)
	}
	flag := c.Flags[i]
	switch {
	case hasValue:
	case flag.Bare != "":
		value = flag.Bare
	case len(t.rest) == 0:
		return c.badUsage("flag needs an argument: %s", word)
	default:
		value = t.next()
	}
	if err := flag.Check(value); err != nil {
		return c.badUsage("invalid argument %q for --%s: %v", value, flag.Name, err)
	}
	c.flags = append(c.flags, "--"+flag.Name+"="+value)
	return nil
}

// namesOperand reports whether a flag is Mage's name for the command's arguments.
func (c *call) namesOperand(flag string) bool {
	singular := strings.ToLower(c.Operand)
	return c.Operand != "" && (flag == singular || flag == "name" || c.Many && flag == singular+"s")
}

// fold makes dry-run and dryRun the same.
func fold(word string) string { return strings.ToLower(strings.ReplaceAll(word, "-", "")) }

func (c *call) badUsage(format string, args ...any) error {
	return problem.New(problem.Usage, problem.BadUsage, format, args...).Hint(problem.Run("usage", c.Name, "--help"))
}
