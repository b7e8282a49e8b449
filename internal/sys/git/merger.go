package git

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/tempdir"
)

// Conflict is a merge or rebase that needs a person.
type Conflict struct{ Files []string }

func (c *Conflict) Error() string { return "conflicts in " + strings.Join(c.Files, ", ") }

// Quarantine is a repository that writes new objects to a temporary folder, so a dry run leaves nothing behind.
type Quarantine struct {
	*Repo
	temp *tempdir.Dir
}

// Quarantined returns a Quarantine of the repository. The caller must close it.
func (r *Repo) Quarantined() (*Quarantine, error) {
	temp, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	repo := *r
	repo.reader = nil
	repo.Git = r.with("GIT_OBJECT_DIRECTORY=" + temp.Path).withAlternate(filepath.Join(r.Common, "objects"))
	repo.isQuarantined = true
	return &Quarantine{Repo: &repo, temp: temp}, nil
}

// Dir returns the temporary folder. The caller may put files of its own there.
func (q *Quarantine) Dir() string { return q.temp.Path }

// Close deletes the new objects.
func (q *Quarantine) Close() { q.temp.Remove() }

// Merger merges commits without a checkout. It obeys the attributes and merge drivers of one commit.
type Merger struct {
	Git
	temp     *tempdir.Dir
	idLength int
}

// NewMerger returns a Merger that obeys the attributes of the commit with this id. The caller must close it.
// Git reads attributes only from files on disk, so those files and any merge drivers are written to a temporary folder.
func (r *Repo) NewMerger(ctx context.Context, commit string) (*Merger, error) {
	temp, err := tempdir.New()
	if err != nil {
		return nil, err
	}
	m := &Merger{temp: temp, idLength: len(commit), Git: r.Pinned(r.Common, temp.Path).WithIndex(filepath.Join(temp.Path, ".aw-no-index"))}
	if err := m.exportAttributes(ctx, commit); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *Merger) exportAttributes(ctx context.Context, commit string) error {
	drivers, err := m.Config(ctx, `^merge\..+\.driver$`)
	if err != nil {
		return err
	}
	files, err := m.Tree(ctx, commit)
	if err != nil {
		return err
	}
	var needed []string
	for _, file := range files {
		// A driver may be a script in the repository. The driver's command then contains the script's path.
		namedByDriver := slices.ContainsFunc(drivers, func(driver Setting) bool { return strings.Contains(driver.Value, file.Path) })
		if path.Base(file.Path) == ".gitattributes" || namedByDriver {
			needed = append(needed, file.Path)
		}
	}
	if len(needed) == 0 {
		return nil
	}
	return m.Export(ctx, commit, needed, m.dir, filepath.Join(m.dir, ".aw-index"))
}

// Close deletes the Merger's files.
func (m *Merger) Close() { m.temp.Remove() }

// Merge returns the tree of the merge of two commits, or a *Conflict.
func (m *Merger) Merge(ctx context.Context, ours, theirs string) (string, error) {
	merging := m.start(ctx, call{args: []string{"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs}, writes: true})
	out, err := merging.text()
	fields := slices.DeleteFunc(records(out, "\x00"), func(field string) bool { return field == "" })
	if len(fields) > 0 && (err == nil || saidNo(err)) {
		// A merge driver shares git's output, so what it prints comes before the tree's id.
		idStart := max(0, len(fields[0])-m.idLength)
		m.showDriverOutput(fields[0][:idStart] + merging.warnings)
		fields[0] = fields[0][idStart:]
	}
	switch {
	case len(fields) == 1 && saidNo(err):
		return fields[0], m.conflictFromMessages(ctx, ours, theirs)
	case len(fields) > 1 && saidNo(err):
		return fields[0], &Conflict{slices.Compact(fields[1:])}
	case len(fields) == 0 && err == nil:
		return "", errors.New("git merge-tree gave no answer")
	case err != nil:
		return "", err
	}
	return fields[0], nil
}

func (m *Merger) showDriverOutput(output string) {
	for line := range strings.Lines(strings.TrimSpace(output)) {
		if m.warn != nil {
			m.warn("a merge driver says: " + strings.TrimSpace(line))
		}
	}
}

// conflictFromMessages returns the *Conflict of a merge that leaves no file unmerged, as when git cannot
// tell where a renamed folder has gone. The paths appear only in git's messages, so it merges again to read those.
func (m *Merger) conflictFromMessages(ctx context.Context, ours, theirs string) error {
	out, err := m.run(ctx, call{args: []string{"merge-tree", "--write-tree", "--name-only", "--messages", "-z", ours, theirs}, writes: true})
	if err != nil && !saidNo(err) {
		return err
	}
	return parseConflictMessages(out)
}

// parseConflictMessages returns a *Conflict with the first path of each message about a conflict.
// A message is a count, that many paths, its kind and its text.
func parseConflictMessages(out string) error {
	_, messages, _ := strings.Cut(out, "\x00\x00")
	conflict := new(Conflict)
	for fields := records(messages, "\x00"); len(fields) > 0; {
		count, err := strconv.Atoi(fields[0])
		if err != nil || count < 1 || len(fields) < count+3 {
			return unexpected("merge-tree", messages)
		}
		if kind := fields[count+1]; strings.HasPrefix(kind, "CONFLICT") {
			conflict.Files = append(conflict.Files, fields[1])
		}
		fields = fields[count+3:]
	}
	return conflict
}

// Merged is the result of one merge. Its tree has conflict markers where there are conflicts.
type Merged struct {
	Tree string
	// Conflicts is nil if the merge is clean. It is empty if no file is in conflict,
	// as when it cannot tell where a renamed folder has gone.
	Conflicts []string
}

// MergeAll merges each span's To into its From.
func (m *Merger) MergeAll(ctx context.Context, merges []Span) ([]Merged, error) {
	plain := &Merger{idLength: m.idLength, Git: m.configured("merge.conflictStyle=merge", "core.compression=0")}
	if m.version.atLeast(version{2, 39}) {
		return plain.mergeBatch(ctx, merges)
	}
	results := make([]Merged, len(merges))
	for i, merge := range merges {
		tree, err := plain.Merge(ctx, merge.From, merge.To)
		results[i].Tree = tree
		if conflict, conflicts := errors.AsType[*Conflict](err); conflicts {
			results[i].Conflicts = conflict.Files
		} else if err != nil {
			return nil, err
		}
	}
	return results, nil
}
