package tasks

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/activework/activework/internal/setup"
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
	if _, isMagefile := os.LookupEnv(prefixVar); err != nil || !isMagefile {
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
	description, usage, isTarget := strings.Cut(ask(helpMode, "--", word), "Usage:\n\n\t")
	if strings.Contains(description, setup.WrapperMark) {
		return 0, false
	}
	usage, _, _ = strings.Cut(usage, "\n")
	return strings.Count(usage, " <"), isTarget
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

// isAlias reads the help of each of the user's targets, which is the only place where Mage shows aliases.
func isAlias(word string) bool {
	for _, name := range targetNames() {
		_, aliases, _ := strings.Cut(ask(helpMode, "--", name), "\nAliases: ")
		if slices.Contains(strings.Split(strings.ToLower(strings.TrimSpace(aliases)), ", "), strings.ToLower(word)) {
			return true
		}
	}
	return false
}
