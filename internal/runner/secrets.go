package runner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/secret"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/trunk"
)

// changedFile is one version of a file that a task has added or changed.
type changedFile struct {
	path, blob string
	// keys counts the private keys in it.
	keys int
	// copyOf is the included file that has the same content, or "".
	copyOf string
}

// startingPoint is what the repository had before the task's work.
type startingPoint struct {
	// keysAt has each of its paths, with the number of private keys there, if that matters.
	keysAt map[string]int
	// pathsOf lists the paths of each of its blobs.
	pathsOf map[string][]string
}

// secretIn says what makes a file a secret, or returns "". What the repository had already, under any name, is none.
func (before startingPoint) secretIn(file changedFile) string {
	keysBefore, existed := before.keysAt[file.path]
	sameContent := before.pathsOf[file.blob]
	switch {
	case secret.IsEnvFile(file.path) && !existed && !slices.ContainsFunc(sameContent, secret.IsEnvFile):
		return "an env file"
	case len(sameContent) > 0:
		return ""
	case file.keys > keysBefore || secret.IsKeyStore(file.path) && !existed:
		return "a private key"
	case file.copyOf != "":
		return "a copy of " + file.copyOf
	}
	return ""
}

// checkLeftSecrets refuses the secrets among some uncommitted paths of a worktree.
func (a *attempt) checkLeftSecrets(ctx context.Context, worktree, head string, paths []string) error {
	var files []changedFile
	for _, rel := range paths {
		file, isFile, err := readChangedFile(worktree, rel, len(head))
		if err != nil {
			return fmt.Errorf("look for secrets in %s: %w", rel, err)
		}
		if isFile {
			files = append(files, file)
		}
	}
	secrets, err := a.findSecrets(ctx, files, worktree, []string{head})
	if err != nil || len(secrets) == 0 {
		return err
	}
	return fmt.Errorf("the agent left what may be a secret: %s; delete it, have git ignore it, or name it in target_files", text.Some(secrets))
}

func readChangedFile(worktree, rel string, idLength int) (file changedFile, isFile bool, err error) {
	full := filepath.Join(worktree, rel)
	info, err := os.Lstat(full)
	if disk.Absent(err) || err == nil && !info.Mode().IsRegular() {
		return file, false, nil
	}
	content, err := os.Open(full)
	if err != nil {
		return file, false, err
	}
	defer content.Close()
	file.path = rel
	if file.keys, err = secret.CountKeys(content); err != nil {
		return file, false, err
	}
	file.blob, err = git.BlobID(io.NewSectionReader(content, 0, info.Size()), info.Size(), idLength)
	return file, true, err
}

// checkCommittedSecrets refuses the secrets in any commit of the task's own. One that a later
// commit deletes would still land or be pushed. Worktree and fork may be "".
func (a *attempt) checkCommittedSecrets(ctx context.Context, worktree, fork, tip string) error {
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return err
	}
	onTrunk, err := branches.Start(ctx)
	if err != nil {
		return err
	}
	fork = cmp.Or(fork, onTrunk.Commit)
	commits, err := a.w.Repo.Log(ctx, []string{tip}, []string{fork, onTrunk.Commit})
	if err != nil {
		return err
	}
	files, err := filesChangedBy(ctx, a.w.Repo, commits, fork)
	if err != nil {
		return fmt.Errorf("look for secrets in its commits: %w", err)
	}
	secrets, err := a.findSecrets(ctx, files, worktree, append(parentsOutside(commits), fork))
	if err != nil || len(secrets) == 0 {
		return err
	}
	return fmt.Errorf("the agent has committed what may be a secret: %s; take it out of every commit, or name it in target_files", text.Some(secrets))
}

// filesChangedBy returns each version of a regular file that some commits bring. One with no parent is compared with the fork.
func filesChangedBy(ctx context.Context, repo *git.Repo, commits []git.Commit, fork string) ([]changedFile, error) {
	var spans []git.Span
	for _, commit := range commits {
		span := git.Span{From: fork, To: commit.OID}
		if len(commit.Parents) > 0 {
			span.From = commit.Parents[0]
		}
		spans = append(spans, span)
	}
	var files []changedFile
	var blobs []string
	err := repo.Diffs(ctx, spans, func(_ int, change git.Change) {
		if change.New.Mode == git.ModeFile || change.New.Mode == git.ModeExecutable {
			files = append(files, changedFile{path: change.Path, blob: change.New.OID})
			blobs = append(blobs, change.New.OID)
		}
	})
	if err != nil {
		return nil, err
	}
	return files, repo.Blobs(ctx, blobs, func(i int, content io.Reader) (err error) {
		files[i].keys, err = secret.CountKeys(content)
		return err
	})
}

// parentsOutside returns the commits that some others stand on.
func parentsOutside(commits []git.Commit) []string {
	var parents []string
	for _, commit := range commits {
		parents = append(parents, commit.Parents...)
	}
	return slices.DeleteFunc(parents, func(parent string) bool {
		return slices.ContainsFunc(commits, func(commit git.Commit) bool { return commit.OID == parent })
	})
}

// findSecrets describes the files that are secrets, and that none of the base commits has.
func (a *attempt) findSecrets(ctx context.Context, files []changedFile, worktree string, bases []string) ([]string, error) {
	included, err := a.includedBlobs(ctx, worktree, len(bases[0]))
	if err != nil {
		return nil, fmt.Errorf("read the files that worktrees get a copy of: %w", err)
	}
	var suspects []changedFile
	for _, file := range files {
		file.copyOf = included[file.blob]
		if !a.isTarget(file.path) && (startingPoint{}).secretIn(file) != "" {
			suspects = append(suspects, file)
		}
	}
	if len(suspects) == 0 {
		return nil, nil
	}
	before, err := readStartingPoint(ctx, a.w.Repo, bases, suspects)
	if err != nil {
		return nil, err
	}
	var secrets []string
	for _, file := range suspects {
		if what := before.secretIn(file); what != "" {
			secrets = append(secrets, file.path+" ("+what+")")
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets), nil
}

// isTarget reports whether the spec's target_files names exactly this file.
func (a *attempt) isTarget(file string) bool {
	return slices.ContainsFunc(a.TargetFiles, func(target string) bool { return path.Clean("/"+target) == "/"+file })
}

// readStartingPoint lists the files of some commits. It counts keys only at the suspects' paths.
func readStartingPoint(ctx context.Context, repo *git.Repo, commits []string, suspects []changedFile) (startingPoint, error) {
	before := startingPoint{keysAt: map[string]int{}, pathsOf: map[string][]string{}}
	hasKeys := map[string]bool{}
	for _, file := range suspects {
		hasKeys[file.path] = hasKeys[file.path] || file.keys > 0
	}
	var paths, blobs []string
	for _, commit := range slices.Compact(commits) {
		entries, err := repo.Tree(ctx, commit)
		if err != nil {
			return before, err
		}
		for _, entry := range entries {
			before.keysAt[entry.Path] = 0
			before.pathsOf[entry.OID] = append(before.pathsOf[entry.OID], entry.Path)
			if hasKeys[entry.Path] {
				paths = append(paths, entry.Path)
				blobs = append(blobs, entry.OID)
			}
		}
	}
	return before, repo.Blobs(ctx, blobs, func(i int, content io.Reader) error {
		keys, err := secret.CountKeys(content)
		before.keysAt[paths[i]] = max(before.keysAt[paths[i]], keys)
		return err
	})
}
