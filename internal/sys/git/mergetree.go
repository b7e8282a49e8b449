package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/tempdir"
)

// Trial is the result of a merge that was only tried.
type Trial struct {
	// Tree is the merged tree, or "" after a conflict or an error.
	Tree string
	Err  error
}

// TryMerges merges each span's To into its From by git's default rules. It works in a
// scratch repository that reads our objects. So no setting, attribute or merge driver
// affects the result, and nothing is written to the user's repository.
func (r *Repo) TryMerges(ctx context.Context, merges []Span) ([]Trial, error) {
	if len(merges) == 0 {
		return nil, nil
	}
	temp, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	defer temp.Remove()
	g, err := r.initScratch(ctx, temp.Path, len(merges[0].To))
	if err != nil {
		return nil, err
	}
	if g.version.atLeast(version{2, 39}) {
		if results, err := g.mergeBatch(ctx, merges); err == nil {
			trials := make([]Trial, len(results))
			for i, result := range results {
				if result.Conflicts == nil {
					trials[i].Tree = result.Tree
				}
			}
			return trials, nil
		}
	}
	// Git before 2.39 has no batches, and one failed merge ends a whole batch. So each merge is tried alone.
	trials := make([]Trial, len(merges))
	for i, merge := range merges {
		tree, err := g.read(ctx, "merge-tree", "--write-tree", "--no-messages", merge.From, merge.To)
		if err == nil {
			trials[i].Tree = tree
		} else if !saidNo(err) {
			trials[i].Err = err
		}
	}
	return trials, context.Cause(ctx)
}

// initScratch creates a repository in dir that reads our objects, and none of the user's settings.
func (r *Repo) initScratch(ctx context.Context, dir string, idLength int) (Git, error) {
	g := r.In(dir).with("GIT_DIR="+dir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=", "GIT_ATTR_NOSYSTEM=1")
	if err := r.initBare(ctx, g, dir, idLength); err != nil {
		return Git{}, err
	}
	if r.Shallow() {
		g = g.with("GIT_SHALLOW_FILE=" + filepath.Join(r.Common, "shallow"))
	}
	g = g.withAlternate(filepath.Join(r.Common, "objects")).configured("core.compression=0", "merge.directoryRenames=true")
	// This overrides the user's own attributes file, which git reads even without a configuration.
	return g, writeFiles(dir, []file{{"info/attributes", "* !merge !filter -text\n"}})
}

func (g Git) mergeBatch(ctx context.Context, merges []Span) ([]Merged, error) {
	var input strings.Builder
	for _, merge := range merges {
		input.WriteString(merge.From + " " + merge.To + "\n")
	}
	out, err := g.run(ctx, call{args: []string{"merge-tree", "--stdin", "--name-only", "--no-messages"}, stdin: input.String()})
	if err != nil {
		return nil, err
	}
	return parseMerges(out, len(merges))
}

// parseMerges reads the output of git merge-tree --stdin. Each merge has these fields:
// "1" if it is clean or else "0", the tree, any conflicted files, and an empty field.
func parseMerges(out string, count int) ([]Merged, error) {
	fields := strings.Split(out, "\x00")
	results := make([]Merged, count)
	for i := range results {
		end := slices.Index(fields, "")
		if end < 2 || !IsOID(fields[1]) {
			return nil, unexpected("merge-tree", out)
		}
		results[i].Tree = fields[1]
		if fields[0] != "1" || end > 2 {
			results[i].Conflicts = slices.Compact(fields[2:end:end])
		}
		fields = fields[end+1:]
	}
	return results, nil
}
