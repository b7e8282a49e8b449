package git

import (
	"context"
	"slices"
	"strings"
)

// Person is the author of a commit.
type Person struct{ Name, Email string }

func (p Person) String() string { return p.Name + " <" + p.Email + ">" }

// NewCommit describes a commit to make.
type NewCommit struct {
	Tree    string
	Parents []string
	Message string
	// Author defaults to the user.
	Author Person
	// Sign signs it even if commit.gpgSign does not say so.
	Sign bool
}

// CommitTree makes a commit that no branch points to yet.
func (g Git) CommitTree(ctx context.Context, commit NewCommit) (string, error) {
	settings, err := g.Config(ctx, `^commit\.gpgsign$`)
	if err != nil {
		return "", err
	}
	args := commitTreeArgs(commit.Tree, commit.Parents)
	if (commit.Sign || settings.Bool("commit.gpgsign")) && !g.isQuarantined {
		args = append(args, "-S")
	}
	identity, err := g.identitySettings(ctx)
	if err != nil {
		return "", err
	}
	if commit.Author.Name != "" {
		g = g.with("GIT_AUTHOR_NAME="+commit.Author.Name, "GIT_AUTHOR_EMAIL="+commit.Author.Email)
	}
	out, err := g.run(ctx, call{args: args, config: identity, stdin: commit.Message, writes: true})
	return strings.TrimSpace(out), err
}

// ScratchCommit makes a commit that is only an input to a calculation. It never goes on a branch.
func (g Git) ScratchCommit(ctx context.Context, tree string, parents ...string) (string, error) {
	return g.commitAsStandIn(ctx, "activework\n", tree, parents)
}

// commitAsStandIn makes an unsigned commit in activework's name, so it needs no identity of the user's.
func (g Git) commitAsStandIn(ctx context.Context, message, tree string, parents []string) (string, error) {
	g = g.with("GIT_AUTHOR_NAME="+standInName, "GIT_AUTHOR_EMAIL="+standInEmail, "GIT_COMMITTER_NAME="+standInName, "GIT_COMMITTER_EMAIL="+standInEmail)
	out, err := g.run(ctx, call{args: commitTreeArgs(tree, parents), stdin: message, writes: true})
	return strings.TrimSpace(out), err
}

func commitTreeArgs(tree string, parents []string) []string {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return args
}

// WriteTree returns the index as a tree.
func (g Git) WriteTree(ctx context.Context) (string, error) {
	out, err := g.WithoutHooks().run(ctx, call{args: []string{"write-tree"}, writes: true})
	return strings.TrimSpace(out), err
}

// Authored is a commit's author and message.
type Authored struct {
	Author  Person
	Message string
}

// Messages returns the author and message of each commit that tip has and others lack, oldest first. It skips merges.
func (g Git) Messages(ctx context.Context, tip string, others ...string) ([]Authored, error) {
	args := []string{"rev-list", "--reverse", "--no-merges", "--no-commit-header", "--encoding=UTF-8", "--format=%aN%n%aE%n%B%x00", tip, "--not"}
	out, err := g.run(ctx, call{args: slices.Concat(args, others, []string{"--"})})
	if err != nil {
		return nil, err
	}
	var commits []Authored
	for _, record := range records(out, "\x00\n") {
		fields := strings.SplitN(record, "\n", 3)
		if len(fields) != 3 {
			return nil, unexpected("rev-list", record)
		}
		commits = append(commits, Authored{Author: Person{fields[0], fields[1]}, Message: fields[2]})
	}
	return commits, nil
}

// User returns the committer that git would record.
func (g Git) User(ctx context.Context) (Person, error) {
	ident, err := g.read(ctx, "var", "GIT_COMMITTER_IDENT")
	if died(err) {
		return Person{standInName, standInEmail}, nil
	}
	user, _ := parseIdent(ident)
	return user, err
}

// parseIdent reads git's "NAME <EMAIL> TIME ZONE". The date is the last two fields.
func parseIdent(ident string) (person Person, date string) {
	name, rest, _ := strings.Cut(ident, " <")
	email, date, _ := strings.Cut(rest, "> ")
	return Person{name, email}, date
}

// AddTrailers appends trailers such as "Signed-off-by: …" to a message, unless it has them.
func (g Git) AddTrailers(ctx context.Context, message string, trailers ...string) (string, error) {
	if len(trailers) == 0 {
		return message, nil
	}
	args := []string{"interpret-trailers", "--no-divider", "--if-exists=addIfDifferent"}
	for _, trailer := range trailers {
		args = append(args, "--trailer="+trailer)
	}
	return g.run(ctx, call{args: args, stdin: message})
}

// StageAll stages every change and every untracked file, except at the given paths.
func (g Git) StageAll(ctx context.Context, except []string) error {
	specs := []string{":/"}
	for _, path := range except {
		specs = append(specs, ":(top,literal,exclude)"+path)
	}
	add := call{args: []string{"add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"}, stdin: terminated(specs, "\x00"), writes: true}
	_, err := g.run(ctx, add)
	return err
}

// CommitStaged commits the index, unless nothing is staged.
func (g Git) CommitStaged(ctx context.Context, message string) (committed bool, err error) {
	if _, err := g.read(ctx, "diff-index", "--cached", "--quiet", "HEAD", "--"); !saidNo(err) {
		return false, err
	}
	identity, err := g.identitySettings(ctx)
	if err != nil {
		return false, err
	}
	_, err = g.run(ctx, call{
		args:   []string{"commit", "--quiet", "--cleanup=whitespace", "--file=-"},
		config: append(identity, "maintenance.auto=false"), stdin: message, writes: true,
	})
	return err == nil, err
}

// Unstage sets some paths of the index back to HEAD.
func (g Git) Unstage(ctx context.Context, paths []string) error {
	return g.onPaths(ctx, paths, "reset", "--quiet")
}

// RevertFiles overwrites some files with their versions in the index.
func (g Git) RevertFiles(ctx context.Context, paths []string) error {
	return g.onPaths(ctx, paths, "restore", "--worktree")
}

func (g Git) onPaths(ctx context.Context, paths []string, args ...string) error {
	if len(paths) == 0 {
		return nil
	}
	args = append(args, "--pathspec-from-file=-", "--pathspec-file-nul")
	_, err := g.with("GIT_LITERAL_PATHSPECS=1").WithoutHooks().run(ctx, call{args: args, stdin: terminated(paths, "\x00"), writes: true})
	return err
}
