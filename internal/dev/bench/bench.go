// Package bench times whole aw processes against a baseline, which is usually plain git. Start reading at Run;
// suites.go lists what is measured.
package bench

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

const defaultRounds = 5

// Options select what to measure.
type Options struct {
	// Only is a comma-separated list of suites, or "" for all.
	Only string
	// Rounds is how often aw and the baseline each run. Quick jobs run more often.
	Rounds int
}

// Run builds aw from the module at source, and prints a Markdown table to out.
func Run(source string, opts Options, out io.Writer) error {
	chosen, err := chooseSuites(opts.Only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "aw-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = disk.RemoveTree(dir) }()

	l := &lab{source: source, dir: disk.Real(dir), rounds: cmp.Or(opts.Rounds, defaultRounds), out: out}
	l.setUp()
	gitVersion := l.sh(l.dir, "git version")
	l.printf("%s, %s, %s/%s, %d cores\n\n", gitVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	l.printHeader()
	env := l.env
	for _, suite := range chosen {
		l.env = slices.Clone(env) // A suite may add to it, for example to play an agent.
		suite.run(l)
	}
	return l.err
}

// chooseSuites returns the suites in a comma-separated list, or all for "".
func chooseSuites(list string) ([]suite, error) {
	if list == "" {
		return suites, nil
	}
	wanted := strings.Split(list, ",")
	var chosen []suite
	var names []string
	for _, suite := range suites {
		names = append(names, suite.name)
		if slices.Contains(wanted, suite.name) {
			chosen = append(chosen, suite)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("there is no suite %q; choose from %s", list, strings.Join(names, ", "))
	}
	return chosen, nil
}
