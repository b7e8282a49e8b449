package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/tempdir"
)

// UntrackedFile is a path that git does not track. The path of a nested repository ends in a slash.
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

// Ignores reports whether git would ignore a file at path.
func (g Git) Ignores(ctx context.Context, path string) (bool, error) {
	return g.ask(ctx, "check-ignore", "--quiet", "--no-index", "--", "./"+path)
}

// Ignored returns those of the paths that git's ignore rules match, whether or not they are tracked.
func (g Git) Ignored(ctx context.Context, paths []string) ([]string, error) {
	var input strings.Builder
	for _, path := range paths {
		input.WriteString("./" + path + "\x00") // A name that starts with a colon is no pathspec magic.
	}
	out, err := g.run(ctx, call{args: []string{"check-ignore", "--no-index", "-z", "--stdin"}, stdin: input.String()})
	if err != nil && !saidNo(err) {
		return nil, err
	}
	ignored := records(out, "\x00")
	for i, path := range ignored {
		ignored[i] = strings.TrimPrefix(path, "./")
	}
	return ignored, nil
}

// IgnoresUntracked reports whether git ignores a path of the main checkout, and does not track it.
func (r *Repo) IgnoresUntracked(ctx context.Context, path string) (bool, error) {
	ignored, err := r.ask(ctx, "check-ignore", "--quiet", "--", "./"+path)
	if died(err) { // Without --no-index, git refuses a path inside a submodule.
		return r.Ignores(ctx, path)
	}
	return ignored, err
}
