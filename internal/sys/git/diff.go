package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
)

// Version is the content of one path: its mode and object id.
type Version struct{ Mode, OID string }

// IsFile reports whether the version is a file or a link.
func (v Version) IsFile() bool { return v.Mode != ModeAbsent && v.Mode != ModeSubmodule }

// At returns the version as an index entry.
func (v Version) At(path string) IndexEntry { return IndexEntry{Path: path, Mode: v.Mode, OID: v.OID} }

// Change is one path that differs between two commits.
type Change struct {
	Path     string
	Old, New Version
}

// Span is the step from one commit to another.
type Span struct{ From, To string }

// Changes lists the paths that differ between two commits.
func (g Git) Changes(ctx context.Context, from, to string) ([]Change, error) {
	var changes []Change
	err := g.Diffs(ctx, []Span{{From: from, To: to}}, func(_ int, change Change) { changes = append(changes, change) })
	return changes, err
}

// Diffs streams the changes of each span to visit, with its position in
// spans. No setting affects them, and a rename is a deletion and an addition.
func (g Git) Diffs(ctx context.Context, spans []Span, visit func(i int, change Change)) error {
	return g.diffs(ctx, spans, "-r", visit)
}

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
