package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/tempdir"
)

// UntrackedFile is a path that git does not track. A repository's ends in a slash.
type UntrackedFile struct {
	Path    string
	Ignored bool
}

// UntrackedMatching lists the untracked files that some gitignore patterns select.
func (g Git) UntrackedMatching(ctx context.Context, patterns []byte) ([]UntrackedFile, error) {
	temp, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	defer temp.Remove()
	patternFile := filepath.Join(temp.Path, "patterns")
	if err := os.WriteFile(patternFile, patterns, 0o600); err != nil {
		return nil, err
	}
	// The prefix keeps a name that starts with a colon from being read as pathspec magic.
	const prefix = "./"
	out, err := g.query(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+patternFile).
		through(eachRecord(func(path string) string { return prefix + path })).
		into("check-ignore", "-z", "--stdin", "--verbose", "--non-matching").
		text()
	if err != nil && !saidNo(err) {
		return nil, err
	}
	var files []UntrackedFile
	for fields := range slices.Chunk(records(out, "\x00"), 4) { // They are source, line, pattern and path.
		if len(fields) != 4 {
			return nil, unexpected("check-ignore", out)
		}
		ignored := fields[2] != "" && fields[2][0] != '!'
		files = append(files, UntrackedFile{Path: strings.TrimPrefix(fields[3], prefix), Ignored: ignored})
	}
	return files, nil
}

// IgnoredBelow lists the ignored files in a folder.
func (g Git) IgnoredBelow(ctx context.Context, folder string) ([]string, error) {
	out, err := g.read(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(literal)"+folder)
	return records(out, "\x00"), err
}
