package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/tempdir"
)

// Trial is the result of a merge that was only tried.
type Trial struct {
	// Tree is the merged tree, or "" after a conflict or an error.
	Tree string
	Err  error
}

// TryMerges merges each span's To into its From by git's default rules. It
// works in a scratch repository that borrows our objects, so no setting,
// attribute or merge driver has a say, and nothing is written here.
func (r *Repo) TryMerges(ctx context.Context, merges []Span) ([]Trial, error) {
	if len(merges) == 0 {
		return nil, nil
	}
	temp, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	defer temp.Remove()
	if err := r.initScratch(temp.Path, len(merges[0].To)); err != nil {
		return nil, err
	}
	g := r.In(temp.Path).with("GIT_DIR="+temp.Path, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=", "GIT_ATTR_NOSYSTEM=1")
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
	// One merge that cannot be done ends a batch, so each is tried alone.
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

func (r *Repo) initScratch(dir string, oidLength int) error {
	config := "[core]\nbare = true\ncompression = 0\n[merge]\ndirectoryRenames = true\n"
	if oidLength == 64 {
		config += "[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
	}
	objects := quotePath(filepath.Join(r.Common, "objects"))
	if err := writeFiles(dir, []file{
		{"HEAD", "ref: refs/heads/none\n"}, {"refs/.keep", ""}, {"config", config},
		{"info/attributes", "* !merge !filter -text\n"}, {"objects/info/alternates", objects + "\n"},
	}); err != nil {
		return err
	}
	if r.Shallow() {
		return disk.Copy(filepath.Join(r.Common, "shallow"), filepath.Join(dir, "shallow"), nil)
	}
	return nil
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
	// Each result is "1" or "0" for a conflict, the tree, any conflicted files, and an empty field.
	fields := strings.Split(out, "\x00")
	results := make([]Merged, len(merges))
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
