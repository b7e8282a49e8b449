package git

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Comparison is two trees or commits, and the pathspecs that limit what is compared.
type Comparison struct {
	Span
	Paths []string
}

func (c Comparison) arguments() []string { return slices.Concat([]string{c.From, c.To, "--"}, c.Paths) }

// LineCount is how much one file has changed.
type LineCount struct {
	Path           string
	Added, Deleted int
	// Binary is set if git takes the file for binary, and so counts no lines.
	Binary bool
}

// CountLines lists the files that differ. A renamed file counts as one that is deleted and one that is added.
func (g Git) CountLines(ctx context.Context, c Comparison) ([]LineCount, error) {
	args := append([]string{"diff-tree", "-r", "-z", "--numstat", "--no-renames"}, c.arguments()...)
	out, err := g.query(ctx, args...).text()
	if err != nil {
		return nil, err
	}
	var counts []LineCount
	for _, record := range records(out, "\x00") {
		fields := strings.SplitN(record, "\t", 3)
		if len(fields) != 3 {
			return nil, unexpected("diff-tree", record)
		}
		count := LineCount{Path: fields[2], Binary: fields[0] == "-"}
		count.Added, _ = strconv.Atoi(fields[0]) // A binary file has a dash, which gives 0.
		count.Deleted, _ = strconv.Atoi(fields[1])
		counts = append(counts, count)
	}
	return counts, nil
}

// Unmatched returns the pathspecs of a comparison that match no file on either side.
func (g Git) Unmatched(ctx context.Context, c Comparison) ([]string, error) {
	if len(c.Paths) == 0 {
		return nil, nil
	}
	emptyTree, err := g.read(ctx, "hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return nil, err
	}
	// Every file that matches shows as a difference from the empty tree.
	matchesNothingIn := func(side, pathspec string) (bool, error) {
		return g.ask(ctx, "diff-tree", "-r", "--quiet", strings.TrimSpace(emptyTree), side, "--", pathspec)
	}
	var unmatched []string
	for _, pathspec := range c.Paths {
		isUnmatched, err := matchesNothingIn(c.To, pathspec)
		if err == nil && isUnmatched {
			isUnmatched, err = matchesNothingIn(c.From, pathspec)
		}
		if err != nil {
			return nil, err
		}
		if isUnmatched {
			unmatched = append(unmatched, pathspec)
		}
	}
	return unmatched, nil
}

// Terminal is the user's input and outputs.
type Terminal struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// ShowDiff runs git diff for a person, with their pager, language and settings. It waits until they leave the pager.
// An interrupt reaches git and the pager from the terminal, so nothing here stops them.
func (g Git) ShowDiff(c Comparison, onlyStat bool, terminal Terminal) error {
	args := []string{"-C", g.dir, "-c", ProbeMark}
	for _, setting := range g.settings {
		args = append(args, "-c", setting)
	}
	args = append(args, "diff")
	if onlyStat {
		args = append(args, "--stat")
	}
	args = append(args, c.arguments()...)
	cmd := exec.Command(g.program, args...)
	cmd.Env = append(Environ(), g.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal.Stdin, terminal.Stdout, terminal.Stderr
	err := cmd.Run()
	if err == nil {
		return nil
	}
	failure := &Error{Command: "diff", Code: -1, Err: err}
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		if diedOfClosedPipe(exit) {
			return nil // The user has left the pager before the end.
		}
		failure.Code = exit.ExitCode()
	}
	return failure
}

func diedOfClosedPipe(exit *exec.ExitError) bool {
	status, known := exit.Sys().(syscall.WaitStatus)
	return known && status.Signaled() && status.Signal() == syscall.SIGPIPE
}
