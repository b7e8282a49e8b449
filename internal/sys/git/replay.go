package git

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Picks lists, oldest first, the commits of tip that are not in the history of others.
func (g Git) Picks(ctx context.Context, tip string, others ...string) ([]Commit, error) {
	commits, err := g.Log(ctx, []string{tip}, others)
	slices.Reverse(commits)
	return commits, err
}

// CherryPicked returns the commits that theirs has and ours lacks, but whose change ours has as a cherry-pick.
func (g Git) CherryPicked(ctx context.Context, ours, theirs string) (map[string]bool, error) {
	lines, err := g.query(ctx, "rev-list", "--right-only", "--cherry-mark", ours+"..."+theirs, "--").lines()
	copied := map[string]bool{}
	for _, line := range lines {
		if commit, same := strings.CutPrefix(line, "="); same {
			copied[commit] = true
		}
	}
	return copied, err
}

// Identities returns the Identity of each of the given commits that the repository still has.
func (g Git) Identities(ctx context.Context, commits []string) (map[string]bool, error) {
	identities := map[string]bool{}
	if len(commits) == 0 {
		return identities, nil
	}
	args := []string{"rev-list", "--no-walk", "--ignore-missing", "--no-commit-header", "--encoding=UTF-8", "--format=%ae %at %s", "--stdin"}
	err := g.start(ctx, call{args: args, stdin: terminated(commits, "\n")}).eachLine(func(line string) error {
		identities[line] = true
		return nil
	})
	return identities, err
}

// Replayer copies commits onto another base, as a rebase does, without a checkout.
type Replayer struct {
	*Merger
	// identity holds the settings that git needs to make a commit, and sign says whether to sign it.
	identity []string
	sign     bool
}

// NewReplayer returns a Replayer that obeys a commit's attributes. The caller must close it.
func (r *Repo) NewReplayer(ctx context.Context, commit string) (*Replayer, error) {
	identity, err := r.identitySettings(ctx)
	if err != nil {
		return nil, err
	}
	settings, err := r.Config(ctx, `^commit\.gpgsign$`)
	if err != nil {
		return nil, err
	}
	merger, err := r.NewMerger(ctx, commit)
	if err != nil {
		return nil, err
	}
	return &Replayer{Merger: merger, identity: identity, sign: settings.Bool("commit.gpgsign")}, nil
}

// Replay copies the picks onto a commit, in order. It returns the last copy, or a *Conflict.
// As in a rebase, authors and messages stay, and a commit that has become empty is dropped.
func (r *Replayer) Replay(ctx context.Context, onto string, picks []Commit) (string, error) {
	if len(picks) == 0 {
		return onto, nil
	}
	stored, err := r.readCommits(ctx, onto, picks)
	if err != nil {
		return "", err
	}
	tree := stored[onto].tree
	for _, pick := range picks {
		parent := pick.Parents[0]
		if parent == onto {
			onto, tree = pick.OID, pick.Tree
			continue
		}
		next, err := r.Apply(ctx, onto, parent, pick.OID)
		if err != nil {
			return "", err
		}
		if wasEmpty := pick.Tree == stored[parent].tree; next == tree && !wasEmpty {
			continue
		}
		if onto, err = r.copyCommit(ctx, stored[pick.OID], next, onto); err != nil {
			return "", err
		}
		tree = next
	}
	return onto, nil
}

// storedCommit is the part of a commit object that a copy keeps.
type storedCommit struct {
	tree, author, encoding, message string
}

// readCommits reads a base, some picks, and their parents.
func (r *Replayer) readCommits(ctx context.Context, base string, picks []Commit) (map[string]storedCommit, error) {
	names := []string{base}
	for _, pick := range picks {
		if len(pick.Parents) != 1 {
			return nil, fmt.Errorf("%s cannot be moved by itself: it has %d parents", pick.OID, len(pick.Parents))
		}
		names = append(names, pick.OID, pick.Parents[0])
	}
	stored := map[string]storedCommit{}
	err := r.Blobs(ctx, names, func(i int, content io.Reader) error {
		raw, err := io.ReadAll(content)
		headers, message, _ := strings.Cut(string(raw), "\n\n")
		commit := storedCommit{message: message, encoding: "UTF-8"}
		for header := range strings.SplitSeq(headers, "\n") {
			switch key, value, _ := strings.Cut(header, " "); key {
			case "tree":
				commit.tree = value
			case "author":
				commit.author = value
			case "encoding":
				commit.encoding = value
			}
		}
		stored[names[i]] = commit
		return err
	})
	return stored, err
}

func (r *Replayer) copyCommit(ctx context.Context, original storedCommit, tree, parent string) (string, error) {
	author, date := parseIdent(original.author)
	g := r.with("GIT_AUTHOR_NAME="+author.Name, "GIT_AUTHOR_EMAIL="+author.Email, "GIT_AUTHOR_DATE=@"+date)
	return r.commit(ctx, g.configured("i18n.commitEncoding="+original.encoding), original.message, tree, parent)
}

// MergeCommit makes a commit that merges theirs into ours, with the given tree.
func (r *Replayer) MergeCommit(ctx context.Context, message, tree, ours, theirs string) (string, error) {
	return r.commit(ctx, r.Git, message, tree, ours, theirs)
}

func (r *Replayer) commit(ctx context.Context, g Git, message, tree string, parents ...string) (string, error) {
	args := commitTreeArgs(tree, parents)
	if r.sign {
		args = append(args, "-S")
	}
	out, err := g.run(ctx, call{args: args, config: r.identity, stdin: message, writes: true})
	return strings.TrimSpace(out), err
}

// After a conflict, the calls below return a *Conflict and leave git paused, so that a person can resolve it.

// RebaseByHand rebases the checked-out branch's commits after since onto another.
func (g Git) RebaseByHand(ctx context.Context, onto, since string) error {
	return g.runAndPauseOnConflict(ctx, rebaseArgs(onto, since))
}

// MergeByHand merges a commit into the checked-out branch.
func (g Git) MergeByHand(ctx context.Context, commit, message string) error {
	return g.runAndPauseOnConflict(ctx, []string{"merge", "--quiet", "--no-ff", "--no-autostash", "--no-overwrite-ignore", "--message=" + message, commit})
}

// PickByHand copies commits onto the checked-out branch.
func (g Git) PickByHand(ctx context.Context, picks []Commit) error {
	args := []string{"cherry-pick", "--allow-empty"}
	for _, pick := range picks {
		args = append(args, pick.OID)
	}
	return g.runAndPauseOnConflict(ctx, args)
}

func (g Git) runAndPauseOnConflict(ctx context.Context, args []string) error {
	identity, err := g.identitySettings(ctx)
	if err != nil {
		return err
	}
	_, err = g.with("GIT_EDITOR=:").run(ctx, call{args: args, config: append(identity, "maintenance.auto=false"), writes: true})
	return g.asConflict(ctx, err)
}
