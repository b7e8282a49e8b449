package conflicts

import (
	"context"
	"io"
	"strings"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// Clash is a place in a file that two parties have changed in different ways.
type Clash struct {
	File string
	// Line is where the clash starts in the merged file, if A's side of each clash is kept.
	Line int
	A, B []string
}

// maxShown is the size above which a file's lines are not read.
const maxShown = 8 << 20

// findClashes reads the conflict markers in some files of a merged tree. A binary or deleted file has none.
func findClashes(ctx context.Context, repo *git.Repo, tree string, files []string) ([]Clash, error) {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = tree + ":" + file
	}
	var clashes []Clash
	err := repo.Blobs(ctx, names, func(i int, content io.Reader) error {
		merged, err := io.ReadAll(io.LimitReader(content, maxShown))
		clashes = append(clashes, readMarkers(files[i], string(merged))...)
		return err
	})
	return clashes, err
}

// Our conflict markers are labelled with commit ids, which tells them from markers that the file had before.
var (
	opening = text.Regexp(`^(<+) [0-9a-f]{40}`)
	closing = text.Regexp(`^>+ [0-9a-f]{40}`)
)

func readMarkers(file, merged string) []Clash {
	var clashes []Clash
	var clash *Clash
	var divider string
	inB := false
	number := 1
	for line := range strings.Lines(merged) {
		line = strings.TrimRight(line, "\r\n")
		switch {
		case clash == nil && opening().MatchString(line):
			clash = &Clash{File: file, Line: number}
			divider = strings.Repeat("=", strings.IndexByte(line, ' '))
			inB = false
		case clash == nil:
			number++
		case !inB && line == divider:
			inB = true
		case !inB:
			clash.A = append(clash.A, line)
			number++
		case closing().MatchString(line):
			clashes = append(clashes, *clash)
			clash = nil
		default:
			clash.B = append(clash.B, line)
		}
	}
	return clashes
}
