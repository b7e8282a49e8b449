package git

import (
	"context"
	"fmt"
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
	return g.log(ctx, include, exclude)
}

// Picks lists, oldest first, the commits of tip that are not in the history of others.
func (g Git) Picks(ctx context.Context, tip string, others ...string) ([]Commit, error) {
	commits, err := g.Log(ctx, []string{tip}, others)
	slices.Reverse(commits)
	return commits, err
}

func (g Git) log(ctx context.Context, include, exclude []string, options ...string) ([]Commit, error) {
	revisions := slices.Clone(include)
	for _, oid := range exclude {
		revisions = append(revisions, "^"+oid)
	}
	format := []string{"--topo-order", "--no-commit-header", "--encoding=UTF-8", "--format=%H %T %ct %P%x00%ae %at %s", "--stdin"}
	list := call{
		args:  slices.Concat([]string{"rev-list"}, options, format),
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

// NewestMergeWithLine looks at the merge commits that tip has and other lacks. It returns the newest whose
// message has a line that begins with start, or "". Start must have no special characters of a regular expression.
func (g Git) NewestMergeWithLine(ctx context.Context, tip, other, start string) (string, error) {
	return g.read(ctx, "rev-list", "--merges", "--max-count=1", "--basic-regexp", "--grep=^"+start, tip, "^"+other, "--")
}

// IsAncestor reports whether ancestor is in the history of commit.
func (g Git) IsAncestor(ctx context.Context, ancestor, commit string) (bool, error) {
	return g.ask(ctx, "merge-base", "--is-ancestor", ancestor, commit)
}

// MergeBases returns the best common ancestors of two commits. There is usually one, and none if they share no history.
func (g Git) MergeBases(ctx context.Context, a, b string) ([]string, error) {
	bases, err := g.query(ctx, "merge-base", "--all", a, b).lines()
	if saidNo(err) {
		return nil, nil
	}
	return bases, err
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

// CountUnreferenced counts the commits in the history of tips that are on no branch, tag or
// remote-tracking branch. The branches in except are ignored.
func (g Git) CountUnreferenced(ctx context.Context, tips, except []string) (int, error) {
	args := append(slices.Clone(tips), "--not")
	for _, branch := range except {
		args = append(args, "--exclude="+branch)
	}
	return g.count(ctx, append(args, "--branches", "--tags", "--remotes")...)
}

// CountUnpushed counts the commits in a git directory that are on no remote-tracking branch.
// Local counts those that were certainly made there. Total also counts commits that are
// only in a reflog, and commits that may have been fetched by a tag or by their id.
func (g Git) CountUnpushed(ctx context.Context, gitDir string) (local, total int, err error) {
	g = g.InGitDir(gitDir)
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
	local, err = g.count(ctx, args...)
	return local, total, err
}

func (g Git) count(ctx context.Context, revisions ...string) (int, error) {
	out, err := g.read(ctx, slices.Concat([]string{"rev-list", "--count"}, revisions, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(out)
}

// Subject returns the first line of a commit's message.
func (c Commit) Subject() string {
	fields := strings.SplitN(c.Identity, " ", 3)
	return fields[len(fields)-1]
}

// CountApart counts the commits that only tip has, and those that only other has.
func (g Git) CountApart(ctx context.Context, tip, other string) (ahead, behind int, err error) {
	out, err := g.read(ctx, "rev-list", "--left-right", "--count", tip+"..."+other, "--")
	if err != nil {
		return 0, 0, err
	}
	if _, err := fmt.Sscan(out, &ahead, &behind); err != nil {
		return 0, 0, unexpected("rev-list", out)
	}
	return ahead, behind, nil
}

// RangeDiff pairs the commits of two spans as git range-diff does, with one line for each pair.
func (g Git) RangeDiff(ctx context.Context, old, next Span) ([]string, error) {
	return g.query(ctx, "range-diff", "--no-color", "--no-patch", "--no-notes", "--creation-factor=100", old.From+".."+old.To, next.From+".."+next.To).lines()
}

// IsMerge reports whether a commit has several parents.
func (c Commit) IsMerge() bool { return len(c.Parents) > 1 }

// CommitsChanging lists the commits that change a path. It looks at the history of tips, without the history of others.
func (g Git) CommitsChanging(ctx context.Context, tips, others []string, path string) ([]string, error) {
	args := slices.Concat([]string{"rev-list", "--no-merges", "--full-history"}, tips, []string{"--not"}, others, []string{"--", path})
	return g.with("GIT_LITERAL_PATHSPECS=1").query(ctx, args...).lines()
}
