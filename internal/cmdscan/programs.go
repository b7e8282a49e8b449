package cmdscan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/lazy"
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
	case "rm", "unlink":
		s.remove(parseArguments(args))
	case "trash", "trash-put", "rimraf":
		s.deleteAll(parseArguments(args).operands)
	case "mv":
		s.move(parseArguments(args, "-t"))
	case "find":
		s.find(args)
	case "git":
		s.git(args)
	}
	if runsActivework(words[0]) {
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

var wrapperArgument = lazy.Regexp(`^(-.*|\w+=.*|[\d.]+[smh]?)$`)

// wrapped returns the command that a program such as sudo or timeout runs.
func wrapped(args []string) []string {
	for len(args) > 0 && wrapperArgument().MatchString(args[0]) {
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

// remove passes over folders, unless it is recursive.
func (s *scanner) remove(args arguments) {
	isRecursive := args.count('r')+args.count('R') > 0 || args.has("--recursive")
	for _, path := range args.operands {
		if info, err := os.Lstat(locate(s.dir, path)); isRecursive || err != nil || !info.IsDir() {
			s.add(Delete, locate(s.dir, path), "")
		}
	}
}

func (s *scanner) move(args arguments) {
	sources := args.operands
	if args.has("-t", "--target-directory") || len(sources) == 0 {
		s.deleteAll(sources)
		return
	}
	sources, destination := sources[:len(sources)-1], locate(s.dir, sources[len(sources)-1])
	s.deleteAll(sources)
	if info, err := os.Stat(destination); err == nil && !info.IsDir() {
		s.add(Delete, destination, "")
	}
}

// find takes a search with a test for one that deletes something, but no whole worktree.
func (s *scanner) find(args []string) {
	first := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if first < 0 {
		return
	}
	starts := args[:first]
	if first == 0 {
		starts = []string{"."}
	}
	switch expression := strings.Join(args[first:], " "); {
	case deletesEveryFile().MatchString(expression) || deletesEveryFolder().MatchString(expression):
		s.deleteAll(starts)
	case deletesSome().MatchString(expression):
		for _, start := range starts {
			s.add(Discard, locate(s.dir, start), "")
		}
	}
}

var (
	deletesEveryFile   = lazy.Regexp(`^(-mindepth \d+ |-type f |-depth )*(-delete$|-exec rm )`)
	deletesEveryFolder = lazy.Regexp(`^(-(min|max)depth \d+ |-type d |-depth )*-exec rm -\w*[rR]`)
	deletesSome        = lazy.Regexp(`(^| )(-delete( |$)|-exec(dir)? rm )`)
)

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
	case command == "rm" && !args.has("--cached", "--dry-run", "-n"),
		command == "switch" && (args.count('f') > 0 || args.has("--discard-changes", "--force")),
		command == "reset" && args.has("--hard"),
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
