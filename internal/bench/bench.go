// Package bench times whole aw processes against plain git, in turns.
package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
)

// Options select what to measure.
type Options struct {
	// Only is a comma-separated list of suites, or "" for all.
	Only string
	// Rounds is the number of turns that each side gets; quick jobs get more.
	Rounds int
}

// lab is a folder with aw in it, where fixtures are built.
type lab struct {
	source, dir string
	env         []string
	rounds      int
	out         io.Writer
	// err is the first failure. After it, nothing more is run.
	err error
}

// Run builds aw from the module at source, and prints a Markdown table to out.
func Run(source string, opts Options, out io.Writer) error {
	dir, err := os.MkdirTemp("", "aw-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = disk.RemoveTree(dir) }()
	l := &lab{source: source, dir: disk.Real(dir), rounds: cmp.Or(opts.Rounds, 5), out: out}
	l.env = append(git.Environ(), "LAB="+l.dir, "PATH="+l.dir+string(os.PathListSeparator)+os.Getenv("PATH"),
		"GIT_CONFIG_GLOBAL="+filepath.Join(l.dir, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "AW_OWNER=", "BRANCH=")
	l.sh(source, `go build -o "$LAB/aw" ./cmd/aw
		for s in 'user.name Bench' 'user.email bench@example.com' 'init.defaultBranch main' 'gc.auto 0' 'maintenance.auto false'; do git config --global $s; done`)
	l.printf("%s, %s, %s/%s, %d cores\n\n", l.sh(l.dir, "git version"), runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	l.printf("| Job | aw | Baseline | Ratio | Target | Peak memory |\n|---|--:|--:|--:|--:|--:|\n")
	var names []string
	ran := false
	for _, suite := range suites {
		if names = append(names, suite.name); opts.Only == "" || slices.Contains(strings.Split(opts.Only, ","), suite.name) {
			suite.run(l)
			ran = true
		}
	}
	if !ran {
		return fmt.Errorf("there is no suite %q; choose from %s", opts.Only, strings.Join(names, ", "))
	}
	return l.err
}

func (l *lab) printf(format string, args ...any) {
	if l.err == nil {
		_, _ = fmt.Fprintf(l.out, format, args...)
	}
}

// sample is one measurement.
type sample struct {
	took time.Duration
	// peak is the largest resident set, in bytes, of the process or of one that it waited for.
	peak   int64
	output string
}

func (s sample) plus(other sample) sample {
	return sample{took: s.took + other.took, peak: max(s.peak, other.peak)}
}

// run times a program. "aw" is the one that was built.
func (l *lab) run(dir, program string, args ...string) sample {
	if l.err != nil {
		return sample{}
	}
	if program == "aw" {
		program = filepath.Join(l.dir, "aw")
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, l.env, &stdout, &stderr
	forgetOwnPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		l.err = fmt.Errorf("%s: %w: %s", cmd, err, &stderr)
		return sample{}
	}
	return sample{took: time.Since(start), peak: peakOf(cmd.ProcessState), output: strings.TrimSpace(stdout.String())}
}

func (l *lab) sh(dir, script string) string { return l.run(dir, "sh", "-ec", script).output }

// expect fails the run if a job did not do what it is timed for.
func (l *lab) expect(what string, got, want int) {
	if l.err == nil && got != want {
		l.err = fmt.Errorf("%s: got %d, want %d", what, got, want)
	}
}

// quiet waits for aw's background deletion and for the disk, so that neither
// slows the next measurement. It returns how long the deletion took.
func (l *lab) quiet(repo string) time.Duration {
	start := time.Now()
	for l.err == nil {
		if left, _ := disk.List(filepath.Join(repo, ".git", "activework", "trash")); len(left) == 0 {
			break
		}
		if time.Sleep(2 * time.Millisecond); time.Since(start) > time.Minute {
			l.err = fmt.Errorf("the background deletion in %s does not finish", repo)
		}
	}
	took := time.Since(start)
	disk.Flush()
	return took
}

// turns runs each side in turn, swapping who goes first, and returns their medians.
func turns(rounds int, ours, baseline func() sample) (a, b sample) {
	var as, bs []sample
	for round := range rounds {
		if round%2 == 0 {
			as, bs = append(as, ours()), append(bs, baseline())
		} else {
			bs, as = append(bs, baseline()), append(as, ours())
		}
	}
	return median(as), median(bs)
}

func median(samples []sample) sample {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.took, b.took) })
	middle := samples[len(samples)/2]
	for _, s := range samples {
		middle.peak = max(middle.peak, s.peak)
	}
	return middle
}

// row prints a comparison. A target of 0 is none.
func (l *lab) row(job string, ours, baseline sample, target float64) {
	ratio, goal, memory := float64(ours.took)/float64(max(baseline.took, 1)), "", ""
	if target > 0 {
		if goal = fmt.Sprintf("%g×", target); ratio > target {
			goal += ", missed"
		}
	}
	if ours.peak > 0 {
		memory = fmt.Sprintf("%d MB", ours.peak/1e6)
	}
	l.printf("| %s | %s | %s | %.2f× | %s | %s |\n", job, shown(ours.took), shown(baseline.took), ratio, goal, memory)
}

func shown(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= 10*time.Millisecond:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	}
	return fmt.Sprintf("%.1f ms", float64(d)/float64(time.Millisecond))
}
