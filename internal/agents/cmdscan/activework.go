package cmdscan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// runsActivework reports whether a program may be one of our front ends.
func runsActivework(program string) bool {
	return slices.Contains([]string{"aw", "mage", "make", "go"}, filepath.Base(program))
}

// These match a command as aw, Mage and Make spell it.
var (
	removalCommand = text.Regexp(`^(?i)(\w+:)?(worktree-?remove(-force)?|release-?and-?cleanup)$`)
	rewindCommand  = text.Regexp(`^(?i)(\w+:)?(undo|sync)$`)
)

// activework notes what our own commands would force, and what exec would run.
func (s *scanner) activework(words []string) {
	own, program := words, []string(nil)
	if dashes := slices.Index(words, "--"); dashes >= 0 && slices.Contains(words[:dashes], "exec") {
		own, program = words[:dashes], words[dashes+1:]
	}
	args := parseArguments(own, "-C", "-d", "-w", "--owner", "--commit", "--to")
	at := slices.IndexFunc(args.operands, func(word string) bool {
		return word == "exec" || removalCommand().MatchString(word) || rewindCommand().MatchString(word)
	})
	if at < 0 || args.has("--dry-run", "-dry-run") {
		return
	}

	command := args.operands[at]
	forced := args.has("--force", "-force", "--ignore-claim") || strings.HasSuffix(command, "-force")
	name := cmp.Or(valueOf(own, "-name"), valueOf(own, "--name"))
	for _, operand := range args.operands[at+1:] {
		if strings.HasPrefix(operand, "FORCE=") {
			forced = true
		} else {
			name = cmp.Or(name, strings.TrimPrefix(operand, "BRANCH="))
		}
	}
	dir := s.dir
	if other := valueOf(own, "-C"); other != "" {
		dir = locate(dir, other)
	}

	switch {
	case command == "exec":
		inWorktree := s.subshell()
		inWorktree.dir = ""
		if dir != "" && !args.has("--all") && !strings.Contains(name, unknown) {
			inWorktree.dir = s.findWorktree(dir, name)
		}
		inWorktree.call(program)
	case !forced:
	case rewindCommand().MatchString(command):
		s.add(Rewind, dir, name)
	default:
		s.add(Force, dir, name)
	}
}
