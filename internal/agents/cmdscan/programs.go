package cmdscan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// call notes what one program would do.
// It does not read scripts, and it notes nothing for a command that only writes to a file.
func (s *scanner) call(words []string) {
	if len(words) == 0 {
		return
	}
	args := words[1:]
	switch filepath.Base(words[0]) {
	case "cd", "pushd":
		s.changeDir(parseArguments(args).operands)
	case "unset":
		for _, name := range args {
			delete(s.vars, name)
		}
	case "popd":
		s.dir = ""
	case "sudo", "doas", "env", "command", "builtin", "exec", "nohup", "nice", "timeout":
		s.callWrapped(args)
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

var wrapperArgument = text.Regexp(`^(-.*|\w+=.*|[\d.]+[smh]?)$`)

// callWrapped notes the command that a program such as env, sudo or timeout runs.
func (s *scanner) callWrapped(args []string) {
	for len(args) > 0 && wrapperArgument().MatchString(args[0]) {
		if workTree, isSet := strings.CutPrefix(args[0], workTreeVar+"="); isSet {
			s = s.subshell()
			s.vars[workTreeVar] = workTree
		}
		args = args[1:]
	}
	s.call(args)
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

// remove notes what rm deletes. Without -r, rm leaves folders alone.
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

// find notes what find deletes. With a filter such as -name, it counts as deleting some files, and never a whole worktree.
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
			s.add(DeleteSome, locate(s.dir, start), "")
		}
	}
}

var (
	deletesEveryFile   = text.Regexp(`^(-mindepth \d+ |-type f |-depth )*(-delete$|-exec rm )`)
	deletesEveryFolder = text.Regexp(`^(-(min|max)depth \d+ |-type d |-depth )*-exec rm -\w*[rR]`)
	deletesSome        = text.Regexp(`(^| )(-delete( |$)|-exec(dir)? rm )`)
)
