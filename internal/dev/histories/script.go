package histories

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const (
	trunkName = "main"
	// slotsPerFile is how many lines of a file can be edited, each between fixed ones.
	slotsPerFile = 40
	// startTime is when the history starts, in Unix seconds. A commit follows every minute.
	startTime = 1700000000
)

// place is an editable line of a file, or the file's name.
type place struct{ file, slot int }

func nameOf(file int) place { return place{file: file, slot: -1} }

// edits maps places to their new text.
type edits map[place]string

// commitState is a commit of the script, and the content of its files.
type commitState struct {
	// mark is its number in the script, or 0 before the first commit.
	mark int
	// lines has all the edits up to this commit.
	lines edits
}

// content returns the text of a file.
func (s commitState) content(file int) string {
	var content strings.Builder
	for slot := range slotsPerFile {
		fmt.Fprintf(&content, "file %d, line %d\n", file, slot)
		fmt.Fprintf(&content, "value %d.%d %s\n", file, slot, s.lines[place{file: file, slot: slot}])
	}
	return content.String()
}

// importScript is the input for git fast-import.
type importScript struct {
	text     bytes.Buffer
	lastMark int
}

// commit applies a change to parent, on a branch.
func (s *importScript) commit(branch string, parent commitState, change edits) commitState {
	return s.merge(branch, parent, commitState{}, change)
}

// merge is commit with a second parent, unless other is the zero commitState. The
// author and subject depend on the change alone, as if a rebase had kept them.
func (s *importScript) merge(branch string, parent, other commitState, change edits) commitState {
	subject := fmt.Sprint(change) // It prints a map in the order of its keys.
	return s.write(branch, subject, parent, other, change)
}

// write is merge with a given subject.
func (s *importScript) write(branch, subject string, parent, other commitState, change edits) commitState {
	s.lastMark++
	next := commitState{mark: s.lastMark, lines: maps.Clone(parent.lines)}
	maps.Copy(next.lines, change)

	s.line("commit refs/heads/%s", branch)
	s.line("mark :%d", next.mark)
	s.line("author A <a@example.com> %d +0000", startTime)
	s.line("committer C <c@example.com> %d +0000", startTime+60*next.mark)
	s.data(subject)
	if parent.mark != 0 {
		s.line("from :%d", parent.mark)
	}
	if other.mark != 0 {
		s.line("merge :%d", other.mark)
	}
	for _, file := range changedFiles(parent, change) {
		if oldName := parent.lines[nameOf(file)]; oldName != "" {
			s.line("D %s", oldName)
		}
		s.line("M 100644 inline %s", next.lines[nameOf(file)])
		s.data(next.content(file))
	}
	return next
}

// changedFiles returns the files in which a change makes a difference, in order.
func changedFiles(parent commitState, change edits) []int {
	changed := map[int]bool{}
	for p, text := range change {
		if text != parent.lines[p] {
			changed[p.file] = true
		}
	}
	return slices.Sorted(maps.Keys(changed))
}

func (s *importScript) line(format string, args ...any) {
	fmt.Fprintf(&s.text, format+"\n", args...)
}

func (s *importScript) data(content string) { s.line("data %d\n%s", len(content), content) }

// importInto makes a repository of the script in dir, and checks out trunk.
func (s *importScript) importInto(dir string) error {
	if err := runGit(dir, nil, "init", "-q", "-b", trunkName); err != nil {
		return err
	}
	if err := runGit(dir, s.text.Bytes(), "fast-import", "--quiet"); err != nil {
		return err
	}
	return runGit(dir, nil, "reset", "-q", "--hard")
}

func runGit(dir string, stdin []byte, args ...string) error {
	cmd := exec.Command("git", append([]string{"-C", dir}, args...)...)
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return nil
}
