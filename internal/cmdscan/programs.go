package cmdscan

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// call notes what one program would do.
func (s *scanner) call(words []string) {
	if len(words) == 0 {
		return
	}
	args := words[1:]
	switch filepath.Base(words[0]) {
	case "cd", "pushd":
		s.changeDir(parseArguments(args).operands)
	case "popd":
		s.dir = ""
	case "sudo", "doas", "env", "command", "builtin", "exec", "nohup", "nice", "timeout":
		s.call(wrapped(args))
	case "sh", "bash", "zsh", "dash":
		s.shell(parseArguments(args, "-o"))
	case "eval":
		s.inner().script(strings.Join(args, " "))
	case "rm", "trash", "trash-put", "rimraf":
		s.deleteAll(parseArguments(args).operands)
	case "mv":
		s.move(parseArguments(args, "-t"))
	case "find":
		s.find(args)
	case "git":
		s.git(args)
	case "aw", "mage", "make", "go":
		s.activework(args)
	}
}

func (s *scanner) changeDir(operands []string) {
	target := s.vars["HOME"]
	if len(operands) > 0 {
		target = operands[0]
	}
	if s.dir = locate(s.dir, target); s.dir != "" {
		s.dir = filepath.Clean(s.dir)
	}
	if target == "-" {
		s.dir = ""
	}
}

var wrapperArgument = regexp.MustCompile(`^(-.*|\w+=.*|[\d.]+[smh]?)$`)

// wrapped returns the command that a program such as sudo or timeout runs.
func wrapped(args []string) []string {
	for len(args) > 0 && wrapperArgument.MatchString(args[0]) {
		args = args[1:]
	}
	return args
}

func (s *scanner) inner() *scanner {
	inner := s.subshell()
	inner.depth++
	return inner
}

func (s *scanner) shell(args arguments) {
	if args.count('c') > 0 && len(args.operands) > 0 {
		s.inner().script(args.operands[0])
	}
}

func (s *scanner) deleteAll(paths []string) {
	for _, path := range paths {
		s.add(Delete, locate(s.dir, path), "")
	}
}

func (s *scanner) move(args arguments) {
	sources := args.operands
	if !args.has("-t", "--target-directory") && len(sources) > 0 {
		sources = sources[:len(sources)-1]
	}
	s.deleteAll(sources)
}

// find understands only a search that deletes everything, since a test may match nothing.
func (s *scanner) find(args []string) {
	first := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if first < 0 {
		return
	}
	if deletesAll.MatchString(strings.Join(args[first:], " ")) {
		s.deleteAll(args[:first])
	}
}

var deletesAll = regexp.MustCompile(`^(-(min|max)depth \d+ |-type \w |-depth )*(-delete$|-exec rm )`)

func (s *scanner) git(words []string) {
	dir := s.dir
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		option := words[0]
		words = words[1:]
		switch {
		case strings.HasPrefix(option, "--git-dir") || strings.HasPrefix(option, "--work-tree"):
			return
		case len(words) == 0:
		case option == "-C":
			dir = locate(dir, words[0])
			words = words[1:]
		case option == "-c":
			words = words[1:]
		}
	}
	if len(words) == 0 {
		return
	}

	args := parseArguments(words[1:], "-e", "--exclude")
	switch command := words[0]; {
	case command == "worktree" && len(args.operands) > 1:
		if slices.Contains([]string{"remove", "move", "unlock"}, args.operands[0]) {
			s.add(Unregister, dir, args.operands[1])
		}
	case command == "clean":
		s.clean(dir, args)
	case command == "reset" && args.has("--hard"),
		command == "restore" && !args.has("--staged"),
		command == "checkout" && (args.count('f') > 0 || args.has("--", "--force") || slices.Contains(args.operands, ".")):
		s.add(Discard, dir, "")
	}
}

// clean notes what git clean deletes. Only a second --force lets it delete a worktree.
func (s *scanner) clean(dir string, args arguments) {
	if args.count('n') > 0 || args.has("--dry-run") {
		return
	}
	s.add(Discard, dir, "")

	forced := args.count('f') + args.times("--force")
	if forced < 2 || args.has("-e", "--exclude") {
		return
	}
	kind := Sweep
	if args.count('x')+args.count('X') > 0 {
		kind = SweepIgnored
	}
	if len(args.operands) == 0 && args.count('d') > 0 {
		s.add(kind, dir, "")
	}
	for _, path := range args.operands {
		s.add(kind, locate(dir, path), "")
	}
}

var removalCommand = regexp.MustCompile(`^(?i)(\w+:)?(worktree-?remove(-force)?|release-?and-?cleanup)$`)

// activework notes a forced removal through aw, Mage or Make.
func (s *scanner) activework(words []string) {
	args := parseArguments(words, "-C", "-d", "-w", "--owner", "--commit")
	at := slices.IndexFunc(args.operands, removalCommand.MatchString)
	if at < 0 || args.has("--dry-run", "-dry-run") {
		return
	}
	forced := args.has("--force", "-force", "--ignore-claim") || strings.HasSuffix(args.operands[at], "-force")
	name := ""
	for _, operand := range args.operands[at+1:] {
		if strings.HasPrefix(operand, "FORCE=") {
			forced = true
		} else {
			name = strings.TrimPrefix(operand, "BRANCH=")
		}
	}
	dir := s.dir
	if i := slices.Index(words, "-C"); i >= 0 && i+1 < len(words) {
		dir = locate(dir, words[i+1])
	}
	if forced {
		s.add(Force, dir, name)
	}
}
