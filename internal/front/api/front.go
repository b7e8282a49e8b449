package api

import (
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Front spells commands as the caller would type them. The zero value is plain aw.
type Front struct {
	// Mage is set if the caller used Mage.
	Mage *Mage
	// Dir is the repository, if the caller had to name it with -C.
	Dir string
	// Owner is the owner that the caller gave with --owner, or "".
	Owner string
	// Command is the command that the caller ran, and Flags are the flags that they gave, without the global flags.
	Command string
	Flags   []string
}

// Mage describes the caller's magefile.
type Mage struct {
	// Program is the words that start Mage, with the folders that the caller gave it.
	Program []string
	// Prefix is the name under which the magefile imports our targets, or "".
	Prefix string
	// IsTarget reports whether Mage would take a word for a target.
	IsTarget func(word string) bool
}

// ReleasedTargets are the commands that are Go functions of the package tasks.
// The set is frozen: a new target would break a magefile that has its own target of that name.
var ReleasedTargets = []string{
	"worktree", "claim", "release", "worktree-remove", "release-and-cleanup", "cleanup",
	"status", "restore", "doctor", "work", "merge", "init",
}

// ownerMatters lists the commands whose result depends on who runs them.
var ownerMatters = []string{"worktree", "claim", "release", "release-and-cleanup", "undo", "sync", "pr", "finish", "rename", "start"}

// TargetName returns the Mage spelling of a command: worktreeRemove for worktree-remove.
func TargetName(command string) string {
	words := strings.Split(command, "-")
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	return strings.Join(words, "")
}

// Spell returns a hint as a line to paste, or "" if it has no command.
func (f Front) Spell(hint problem.Hint) string {
	if hint.Command == "" && len(hint.Args) == 0 {
		return ""
	}
	if hint.Repeats && hint.Command == f.Command {
		given := slices.DeleteFunc(slices.Clone(f.Flags), func(flag string) bool { return slices.Contains(hint.Args, flag) })
		hint.Args = append(given, hint.Args...)
	}
	forHolder := hint.ForHolder || hint.ClaimOwner != "" && hint.ClaimOwner != f.Owner
	if f.Owner != "" && !hint.External && !forHolder && hint.Name != "" && slices.Contains(ownerMatters, hint.Command) {
		hint.Args = append(slices.Clone(hint.Args), "--owner="+f.Owner)
	}
	var words []string
	switch {
	case hint.External:
		words = f.externalWords(hint)
	case f.Mage != nil:
		words = f.Mage.words(hint, f.Dir)
	default:
		words = f.awWords(hint)
	}
	var quoted []string
	for _, word := range words {
		if word != "" {
			quoted = append(quoted, text.Quote(text.Printable(word)))
		}
	}
	return strings.Join(quoted, " ")
}

// First returns the first hint's command, or "".
func (f Front) First(hints []problem.Hint) string {
	if len(hints) == 0 {
		return ""
	}
	return f.Spell(hints[0])
}

// Step returns a hint's label and command as one phrase.
func (f Front) Step(hint problem.Hint) string {
	return strings.TrimSpace(hint.Label + " " + f.Spell(hint))
}

func (f Front) externalWords(hint problem.Hint) []string {
	if hint.Command == "git" && f.Dir != "" && !slices.Contains(hint.Args, "-C") {
		return slices.Concat([]string{"git", "-C", f.Dir}, hint.Args)
	}
	return append([]string{hint.Command}, hint.Args...)
}

func (f Front) awWords(hint problem.Hint) []string {
	words := []string{"aw"}
	if f.Dir != "" {
		words = append(words, "-C", f.Dir)
	}
	words = append(words, hint.Command)
	if strings.HasPrefix(hint.Name, "-") {
		return slices.Concat(words, hint.Args, []string{"--", hint.Name})
	}
	return slices.Concat(words, []string{hint.Name}, hint.Args)
}

func (m *Mage) words(hint problem.Hint, dir string) []string {
	program := m.Program
	if dir != "" {
		program = slices.Concat(program, []string{"-w", dir})
	}
	target := TargetName(hint.Command)
	if m.Prefix != "" {
		target = m.Prefix + ":" + target
	}
	if slices.Equal(hint.Args, []string{"--help"}) && slices.Contains(ReleasedTargets, hint.Command) {
		return slices.Concat(m.Program, []string{"-h", target})
	}
	name := hint.Name
	if strings.HasPrefix(name, "-") || name != "" && m.IsTarget(name) {
		name = "-name=" + name
	}
	return slices.Concat(program, []string{target, name}, hint.Args)
}
