package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Conflict is a merge or rebase that needs a person.
type Conflict struct{ Files []string }

func (c *Conflict) Error() string { return "conflicts in " + strings.Join(c.Files, ", ") }

// Quarantined returns a Git that writes new objects to dir instead of to the repository.
func (r *Repo) Quarantined(dir string) Git {
	return r.with("GIT_OBJECT_DIRECTORY="+dir, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(filepath.Join(r.Common, "objects")))
}

// MergeTree merges two commits by the repository's own rules, touching no
// checkout. It returns the tree, or a *Conflict.
func (g Git) MergeTree(ctx context.Context, ours, theirs string) (string, error) {
	out, err := g.run(ctx, call{args: []string{"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs}, writes: true})
	fields := slices.DeleteFunc(records(out, "\x00"), func(field string) bool { return field == "" })
	switch {
	case len(fields) > 0 && saidNo(err):
		return "", &Conflict{slices.Compact(fields[1:])}
	case len(fields) == 0 && err == nil:
		return "", errors.New("git merge-tree gave no answer")
	case err != nil:
		return "", err
	}
	return fields[0], nil
}

// CommitTree makes a commit that no branch points to yet. It is signed if
// commit.gpgSign says so.
func (g Git) CommitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	settings, err := g.Config(ctx, `^commit\.gpgsign$`)
	if err != nil {
		return "", err
	}
	if settings.Bool("commit.gpgsign") {
		args = append(args, "-S")
	}
	identity, err := g.identity(ctx)
	if err != nil {
		return "", err
	}
	out, err := g.run(ctx, call{args: args, config: identity, stdin: message, writes: true})
	return strings.TrimSpace(out), err
}

// Messages returns the messages of the ordinary commits that tip adds to base, oldest first.
func (g Git) Messages(ctx context.Context, base, tip string) ([]string, error) {
	out, err := g.run(ctx, call{args: []string{"rev-list", "--reverse", "--no-merges", "--no-commit-header", "--format=%B%x00", base + ".." + tip, "--"}})
	return records(out, "\x00\n"), err
}

// Rebase replays a detached HEAD's commits after since onto another. It returns
// the new HEAD, or a *Conflict, and moves no branch.
func (g Git) Rebase(ctx context.Context, onto, since string) (string, error) {
	identity, err := g.identity(ctx)
	if err != nil {
		return "", err
	}
	_, err = g.run(ctx, call{
		args:   []string{"rebase", "--quiet", "--no-autostash", "--no-autosquash", "--no-update-refs", "--no-fork-point", "--onto", onto, since},
		config: append(identity, "rerere.enabled=false", "rebase.rebaseMerges=false", "maintenance.auto=false"),
		writes: true,
	})
	if err == nil {
		return g.Commit(ctx, "HEAD")
	}
	if out, _ := g.read(ctx, "diff-files", "--name-only", "--diff-filter=U", "-z"); out != "" {
		return "", &Conflict{slices.Compact(records(out, "\x00"))}
	}
	return "", err
}

var noHooks = "core.hooksPath=" + os.DevNull

// FastForward moves the checked-out branch and its files to a commit. It fails
// instead of overwriting any local change or ignored file, and runs no hook.
func (g Git) FastForward(ctx context.Context, commit, reason string) error {
	_, err := g.with("GIT_REFLOG_ACTION="+reason).run(ctx, call{
		args:   []string{"merge", "--quiet", "--ff-only", "--commit", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", commit},
		config: []string{noHooks, "maintenance.auto=false"}, writes: true,
	})
	return err
}

// PostMerge runs git's hook of that name.
func (g Git) PostMerge(ctx context.Context) error {
	return g.write(ctx, "hook", "run", "--ignore-missing", "post-merge", "--", "0")
}

// Overwrite sets the given paths, in the index and on disk, to a commit's versions.
func (g Git) Overwrite(ctx context.Context, commit string, paths []string) error {
	_, err := g.with("GIT_LITERAL_PATHSPECS=1").run(ctx, call{
		args:   []string{"restore", "--source=" + commit, "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"},
		config: []string{noHooks}, stdin: strings.Join(paths, "\x00"), writes: true,
	})
	return err
}

// CommitAll commits every change and untracked file, if there is any.
func (g Git) CommitAll(ctx context.Context, message string, hooks bool) (committed bool, err error) {
	c := call{args: []string{"commit", "--quiet", "--cleanup=whitespace", "--file=-"}, config: []string{"maintenance.auto=false"}, stdin: message, writes: true}
	if !hooks {
		c.config = append(c.config, noHooks)
	}
	if err := g.write(ctx, "add", "--all"); err != nil {
		return false, err
	}
	if _, err := g.read(ctx, "diff-index", "--cached", "--quiet", "HEAD", "--"); !saidNo(err) {
		return false, err
	}
	identity, err := g.identity(ctx)
	if err != nil {
		return false, err
	}
	c.config = append(c.config, identity...)
	_, err = g.run(ctx, c)
	return err == nil, err
}
