package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Commit is a commit's place in history.
type Commit struct {
	OID, Tree string
	Parents   []string
	// Time is when it was committed, in Unix seconds.
	Time int64
	// Identity is the author, author date and subject, which a rebase keeps.
	Identity string
}

// Log lists the commits reachable from include and not from exclude, children
// before their parents.
func (g Git) Log(ctx context.Context, include, exclude []string) ([]Commit, error) {
	revisions := slices.Clone(include)
	for _, oid := range exclude {
		revisions = append(revisions, "^"+oid)
	}
	list := call{
		args:  []string{"rev-list", "--topo-order", "--no-commit-header", "--encoding=UTF-8", "--format=%H %T %ct %P%x00%ae %at %s", "--stdin"},
		stdin: terminated(revisions, "\n"),
	}
	var commits []Commit
	err := g.start(ctx, list).eachLine(func(line string) error {
		head, identity, _ := strings.Cut(line, "\x00")
		fields := strings.Fields(head)
		if len(fields) < 2 {
			return unexpected("rev-list", line)
		}
		commit := Commit{OID: fields[0], Tree: fields[1], Identity: identity}
		parents := fields[2:]
		if len(parents) > 0 && !IsOID(parents[0]) { // A damaged commit has no date.
			commit.Time, _ = strconv.ParseInt(parents[0], 10, 64)
			parents = parents[1:]
		}
		commit.Parents = parents
		commits = append(commits, commit)
		return nil
	})
	return commits, err
}

// NewestWithLine returns the newest merge commit that tip adds to another, whose message has a line that starts with some plain words, or "".
func (g Git) NewestWithLine(ctx context.Context, tip, other, start string) (string, error) {
	return g.read(ctx, "rev-list", "--merges", "--max-count=1", "--basic-regexp", "--grep=^"+start, tip, "^"+other, "--")
}

// IsAncestor reports whether ancestor is in the history of commit.
func (g Git) IsAncestor(ctx context.Context, ancestor, commit string) (bool, error) {
	return g.ask(ctx, "merge-base", "--is-ancestor", ancestor, commit)
}

// CommonAncestor returns a commit in the history of all the given ones, or "".
func (g Git) CommonAncestor(ctx context.Context, commits []string) (string, error) {
	if len(commits) == 1 {
		return commits[0], nil
	}
	var common []string
	for chunk := range slices.Chunk(commits, 2000) {
		out, err := g.read(ctx, slices.Concat([]string{"merge-base", "--octopus"}, common, chunk)...)
		if saidNo(err) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		common = []string{out}
	}
	return strings.Join(common, ""), nil
}

// Unheld counts the commits in the history of tips that no branch, tag or
// remote-tracking branch holds. The branches in except do not count as holders.
func (g Git) Unheld(ctx context.Context, tips, except []string) (int, error) {
	args := append(slices.Clone(tips), "--not")
	for _, branch := range except {
		args = append(args, "--exclude="+branch)
	}
	return g.count(ctx, append(args, "--branches", "--tags", "--remotes")...)
}

// Unpushed counts the commits in a git directory that no remote-tracking branch
// holds. Loose ones are surely its own. The total adds those that only a reflog
// holds, and those that may have been fetched: by a tag, or by their id.
func (g Git) Unpushed(ctx context.Context, gitDir string) (loose, total int, err error) {
	g = g.Admin(gitDir)
	if total, err = g.count(ctx, "--all", "--reflog", "--not", "--remotes"); err != nil || total == 0 {
		return 0, 0, err
	}
	remotes, err := g.Config(ctx, `^remote\..*\.url$`)
	if err != nil {
		return 0, 0, err
	}
	args := []string{"--ignore-missing", "--all", "--not", "--remotes"}
	if len(remotes) > 0 {
		args = append(args, "--tags")
		for _, name := range []string{"shallow", "FETCH_HEAD"} {
			data, _ := os.ReadFile(filepath.Join(gitDir, name))
			for _, line := range records(string(data), "\n") {
				if oid, _, _ := strings.Cut(line, "\t"); IsOID(oid) && len(args) < 1000 {
					args = append(args, oid)
				}
			}
		}
	}
	loose, err = g.count(ctx, args...)
	return loose, total, err
}

func (g Git) count(ctx context.Context, revisions ...string) (int, error) {
	out, err := g.read(ctx, slices.Concat([]string{"rev-list", "--count"}, revisions, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// Version is the content of one path: its mode and object id.
type Version struct{ Mode, OID string }

// Change is one path that differs between two commits.
type Change struct {
	Path     string
	Old, New Version
}

// Span is the step from one commit to another.
type Span struct{ From, To string }

// Diffs streams the changes of each span to visit, with its position in
// spans. No setting affects them, and a rename is a deletion and an addition.
func (g Git) Diffs(ctx context.Context, spans []Span, visit func(i int, change Change)) error {
	return g.diffs(ctx, spans, "-r", visit)
}

// ModeFolder is the mode of a folder in a tree.
const ModeFolder = "040000"

// DiffsWithFolders is Diffs with a change for each folder too.
func (g Git) DiffsWithFolders(ctx context.Context, spans []Span, visit func(i int, change Change)) error {
	return g.diffs(ctx, spans, "-t", visit)
}

func (g Git) diffs(ctx context.Context, spans []Span, recursion string, visit func(i int, change Change)) error {
	var input strings.Builder
	for _, span := range spans {
		input.WriteString(span.To + " " + span.From + "\n")
	}
	diff := call{
		args:  []string{"diff-tree", "--stdin", "--always", recursion, "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"},
		stdin: input.String(),
	}
	return g.with("GIT_FLUSH=0").start(ctx, diff).consume(func(r io.Reader) error {
		return parseDiffs(bufio.NewReaderSize(r, 1<<16), spans, visit)
	})
}

// parseDiffs reads, for each span, its commit id and then ":MODE MODE OID OID STATUS"
// and a path for each change.
func parseDiffs(reader *bufio.Reader, spans []Span, visit func(i int, change Change)) error {
	current := -1
	for {
		record, err := reader.ReadString(0)
		if err == io.EOF && record == "" && current == len(spans)-1 {
			return nil
		}
		if err != nil {
			return fmt.Errorf("git diff-tree stopped early: %w", err)
		}
		if record[0] != ':' {
			current++
			if current >= len(spans) || !strings.HasPrefix(record, spans[current].To) {
				return unexpected("diff-tree", record)
			}
			continue
		}
		fields := strings.Split(record[1:], " ")
		path, err := reader.ReadString(0)
		if err != nil || len(fields) != 5 || current < 0 {
			return unexpected("diff-tree", record)
		}
		visit(current, Change{Path: path[:len(path)-1], Old: Version{fields[0], fields[2]}, New: Version{fields[1], fields[3]}})
	}
}
