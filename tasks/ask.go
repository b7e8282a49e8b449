package tasks

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/front/mageargs"
	"github.com/activework/activework/internal/front/setup"
	"github.com/activework/activework/internal/sys/occupancy"
)

// Mage tells a running magefile nothing about its targets. So the compiled
// magefile, which is this program, is run again in one of the modes that only print.
const (
	helpMode = "MAGEFILE_HELP"
	listMode = "MAGEFILE_LIST"
)

func mageOnlyPrints() bool { return os.Getenv(helpMode) == "1" || os.Getenv(listMode) == "1" }

// ask returns what the magefile prints in a mode, or "" if that fails. Only a
// program that has called Args is known to be a magefile.
func ask(mode string, args ...string) string {
	self, err := os.Executable()
	if err != nil || !isMagefile {
		return ""
	}
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), mode+"=1", "MAGEFILE_ENABLE_COLOR=0")
	out, _ := cmd.Output()
	return string(out)
}

// usersTarget reports whether a word is a target, other than one of our
// wrappers, and how many arguments it takes.
func usersTarget(word string) (arguments int, isTarget bool) {
	help := ask(helpMode, "--", word)
	if strings.Contains(help, setup.WrapperMark) {
		return 0, false
	}
	return argumentsIn(help)
}

// argumentsIn counts the arguments in the usage line of a target's help.
func argumentsIn(help string) (arguments int, hasUsage bool) {
	_, usage, hasUsage := strings.Cut(help, "Usage:\n\n\t")
	usage, _, _ = strings.Cut(usage, "\n")
	return strings.Count(usage, " <"), hasUsage
}

// targetNames lists every target of the magefile, in lower case.
var targetNames = sync.OnceValue(func() []string {
	_, list, _ := strings.Cut(ask(listMode), "Targets:\n")
	list, _, _ = strings.Cut(list, "\n\n")
	var names []string
	for line := range strings.Lines(strings.ToLower(list)) {
		name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		names = append(names, strings.TrimSuffix(name, "*")) // A star marks the default.
	}
	return names
})

// usersAlias is usersTarget for an alias.
func usersAlias(word string) (arguments int, isAlias bool) {
	arguments, isAlias = aliases()[strings.ToLower(word)]
	return arguments, isAlias
}

// aliases maps each alias of the user's targets to the number of its arguments.
// Mage shows them only in the help of each target.
var aliases = sync.OnceValue(func() map[string]int {
	ours := mageargs.Magefile{Commands: cli.Shared(), Prefix: importPrefix}
	names := slices.DeleteFunc(slices.Clone(targetNames()), ours.IsReleasedTarget)
	helps := make([]string, len(names))
	var asking sync.WaitGroup
	for i, name := range names {
		asking.Go(func() { helps[i] = ask(helpMode, "--", name) })
	}
	asking.Wait()

	found := map[string]int{}
	for _, help := range helps {
		if _, list, hasAliases := strings.Cut(help, "\nAliases: "); hasAliases {
			for alias := range strings.SplitSeq(strings.ToLower(strings.TrimSpace(list)), ", ") {
				found[alias], _ = argumentsIn(help)
			}
		}
	}
	return found
})

// mageProgram returns the words that start Mage as the caller did, with the folders that they named.
func mageProgram() []string {
	program := []string{"mage"}
	if _, err := exec.LookPath("mage"); err != nil {
		program = []string{"go", "tool", "mage"}
	}
	outer := occupancy.CommandLine(os.Getppid())
	if len(outer) == 0 || filepath.Base(outer[0]) != "mage" {
		return program
	}
	for i := 1; i < len(outer) && strings.HasPrefix(outer[i], "-"); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(outer[i], "-"), "=")
		if !hasValue && slices.Contains([]string{"d", "w", "t", "gocmd"}, name) && i+1 < len(outer) {
			i++
			value = outer[i]
		}
		if name == "d" || name == "w" {
			program = append(program, "-"+name, value)
		}
	}
	return program
}
