package cmdscan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// workTreeVar names the folder whose files git changes, as --work-tree does.
const workTreeVar = "GIT_WORK_TREE"

// gitPlace is where a git command works, as the options before its subcommand say.
type gitPlace struct {
	// dir is "" if it is not known.
	dir string
	// workTree and coreWorktree are as written in --work-tree and in -c core.worktree, or "".
	workTree, coreWorktree string
}

// readGitOptions returns where git works, and the words from its subcommand on.
func (s *scanner) readGitOptions(words []string) (gitPlace, []string) {
	place := gitPlace{dir: s.dir, workTree: s.vars[workTreeVar]}
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		option, value, isJoined := strings.Cut(words[0], "=")
		words = words[1:]
		takesValue := slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}, option)
		if takesValue && !isJoined && len(words) > 0 {
			value = words[0]
			words = words[1:]
		}
		switch option {
		case "-C":
			place.dir = locate(place.dir, value)
		case "--work-tree":
			place.workTree = value
		case "-c":
			if key, path, _ := strings.Cut(value, "="); strings.EqualFold(key, "core.worktree") {
				place.coreWorktree = path
			}
		}
	}
	return place, words
}

// folders lists the folders in which the command may change files.
func (p gitPlace) folders() []string {
	if p.workTree == "" && p.coreWorktree == "" {
		return []string{p.dir}
	}
	if p.workTree == "" { // Git sometimes ignores -c core.worktree, so either folder may change.
		return []string{p.dir, locate(p.dir, p.coreWorktree)}
	}
	top := locate(p.dir, p.workTree)
	if top != "" && p.dir != "" && disk.Within(filepath.Clean(top), filepath.Clean(p.dir)) {
		return []string{p.dir}
	}
	return []string{top}
}

func (s *scanner) git(words []string) {
	place, words := s.readGitOptions(words)
	if len(words) == 0 {
		return
	}
	command := words[0]
	args := parseArguments(words[1:], "-e", "--exclude")
	if command == "worktree" && len(args.operands) > 1 && slices.Contains([]string{"remove", "move", "unlock"}, args.operands[0]) {
		s.add(Unregister, place.dir, args.operands[1])
	}
	for _, dir := range place.folders() {
		switch {
		case command == "clean":
			s.clean(dir, args)
		case command == "stash" && stashesChanges(words[1:]), discardsChanges(command, args):
			s.add(Discard, dir, "")
		}
	}
}

// stashesChanges reports whether the arguments of git stash take changes out of the checkout.
func stashesChanges(args []string) bool {
	if slices.Contains(args, "-h") || slices.Contains(args, "--help") {
		return false
	}
	return len(args) == 0 || args[0] == "push" || args[0] == "save" || strings.HasPrefix(args[0], "-")
}

// discardsChanges reports whether a subcommand overwrites or deletes files that may have changes.
func discardsChanges(command string, args arguments) bool {
	switch command {
	case "rm":
		return !args.has("--cached", "--dry-run", "-n")
	case "switch":
		return args.count('f') > 0 || args.has("--discard-changes", "--force")
	case "reset":
		return args.has("--hard")
	case "restore":
		onlyIndex := args.has("--staged", "-S") && !args.has("--worktree", "-W")
		return !onlyIndex
	case "checkout":
		return args.count('f') > 0 || args.has("--", "--force") || slices.Contains(args.operands, ".")
	}
	return false
}

// clean notes what git clean deletes. Only a second --force lets it delete a worktree.
func (s *scanner) clean(dir string, args arguments) {
	if args.count('n') > 0 || args.has("--dry-run") {
		return
	}
	if args.count('X') > 0 {
		s.add(DeleteSome, dir, "")
	} else {
		s.add(Discard, dir, "")
	}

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
