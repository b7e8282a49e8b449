package runner

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/secret"
)

// fileVersion is one version of a file, with the facts that the search for secrets needs.
type fileVersion struct {
	path, blob string
	// keys are the fingerprints of the private keys in it.
	keys []string
	// copies are the included files whose content is in this file.
	copies []includedFile
}

// startingPoint is what the repository had before a task's work.
type startingPoint struct {
	// pathsOf lists the paths of each blob.
	pathsOf map[string][]string
	// versionsAt has the earlier versions of the files in question.
	versionsAt map[string][]fileVersion
}

// secretIn says what makes a file a secret, or returns "". Content that the repository already had is no secret.
func (before startingPoint) secretIn(file fileVersion) string {
	earlier := before.versionsAt[file.path]
	isNew := len(earlier) == 0
	sameContent := before.pathsOf[file.blob]
	if secret.IsEnvFile(file.path) && isNew && !slices.ContainsFunc(sameContent, secret.IsEnvFile) {
		return "an env file"
	}
	if len(sameContent) > 0 {
		return ""
	}

	isNewKey := func(key string) bool {
		return !slices.ContainsFunc(earlier, func(version fileVersion) bool { return slices.Contains(version.keys, key) })
	}
	if slices.ContainsFunc(file.keys, isNewKey) || secret.IsKeyStore(file.path) && isNew {
		return "a private key"
	}
	for _, included := range file.copies {
		wasThere := slices.ContainsFunc(earlier, func(version fileVersion) bool { return version.hasCopyOf(included) })
		if !wasThere && len(before.pathsOf[included.blob]) == 0 {
			return "a copy of " + included.path
		}
	}
	return ""
}

// looksSecret reports whether the file would be a secret if the repository had nothing like it.
func (f fileVersion) looksSecret() bool { return startingPoint{}.secretIn(f) != "" }

func (f fileVersion) hasCopyOf(included includedFile) bool {
	return slices.ContainsFunc(f.copies, func(other includedFile) bool { return other.blob == included.blob })
}

// secretSearch looks for secrets in the work of one task.
type secretSearch struct {
	w *workspace.Workspace
	// worktree is "" if the task has none any more.
	worktree string
	// targets are the spec's target_files. A file is allowed if a target names it exactly.
	targets  []string
	included []includedFile
}

func (s *secretSearch) loadIncluded(ctx context.Context, idLength int) (err error) {
	if s.included, err = readIncluded(ctx, s.w, s.worktree, idLength); err != nil {
		return fmt.Errorf("read the files that %s selects: %w", workspace.IncludeFile, err)
	}
	return nil
}

// inFiles describes the secrets among some uncommitted paths of the worktree. Bases are HEAD, and any commit that is being merged.
func (s *secretSearch) inFiles(ctx context.Context, bases, paths []string) ([]string, error) {
	head := bases[0]
	if err := s.loadIncluded(ctx, len(head)); err != nil {
		return nil, err
	}
	var files []fileVersion
	for _, rel := range paths {
		file, isFile, err := s.readFile(rel, len(head))
		if err != nil {
			return nil, fmt.Errorf("look for secrets in %s: %w", rel, err)
		}
		if isFile {
			files = append(files, file)
		}
	}
	return s.describe(ctx, files, bases)
}

func (s *secretSearch) readFile(rel string, idLength int) (file fileVersion, isFile bool, err error) {
	full := filepath.Join(s.worktree, rel)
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
	if file.blob, err = git.BlobID(io.NewSectionReader(content, 0, info.Size()), info.Size(), idLength); err != nil {
		return file, false, err
	}
	err = s.examine(&file, content)
	return file, true, err
}

// examine fills in what follows from a file's content.
func (s *secretSearch) examine(file *fileVersion, content io.Reader) error {
	start, err := io.ReadAll(io.LimitReader(content, searchedBytes))
	if err != nil {
		return err
	}
	for _, included := range s.included {
		if included.isIn(file.blob, start) {
			file.copies = append(file.copies, included)
		}
	}
	file.keys, err = secret.FindKeys(io.MultiReader(bytes.NewReader(start), content))
	return err
}

func (s *secretSearch) examineBlobs(ctx context.Context, files []fileVersion) error {
	var blobs []string
	for _, file := range files {
		blobs = append(blobs, file.blob)
	}
	return s.w.Repo.Blobs(ctx, blobs, func(i int, content io.Reader) error { return s.examine(&files[i], content) })
}

// inCommits describes the secrets in any commit that a branch adds to its fork and to trunk.
// A secret that a later commit deletes would still land or be pushed. Fork may be "".
func (s *secretSearch) inCommits(ctx context.Context, fork, tip string) ([]string, error) {
	if err := s.loadIncluded(ctx, len(tip)); err != nil {
		return nil, err
	}
	branches, err := trunk.List(ctx, s.w)
	if err != nil {
		return nil, err
	}
	onTrunk, err := branches.Start(ctx)
	if err != nil {
		return nil, err
	}
	fork = cmp.Or(fork, onTrunk.Commit)
	commits, err := s.w.Repo.Log(ctx, []string{tip}, []string{fork, onTrunk.Commit})
	if err != nil {
		return nil, err
	}
	files, err := filesChangedBy(ctx, s.w.Repo, commits, fork)
	if err == nil {
		err = s.examineBlobs(ctx, files)
	}
	if err != nil {
		return nil, fmt.Errorf("look for secrets in its commits: %w", err)
	}
	return s.describe(ctx, files, append(parentsOutside(commits), fork))
}

// filesChangedBy lists each version of a regular file that some commits bring. A commit with no parent is compared with the fork.
func filesChangedBy(ctx context.Context, repo *git.Repo, commits []git.Commit, fork string) ([]fileVersion, error) {
	var spans []git.Span
	for _, commit := range commits {
		spans = append(spans, git.Span{From: parentsOr(commit, fork)[0], To: commit.OID})
	}
	var files []fileVersion
	err := repo.Diffs(ctx, spans, func(_ int, change git.Change) {
		if isRegularFile(change.New) {
			files = append(files, fileVersion{path: change.Path, blob: change.New.OID})
		}
	})
	return files, err
}

// parentsOr returns a commit's parents, or else the fallback alone.
func parentsOr(commit git.Commit, fallback string) []string {
	if len(commit.Parents) == 0 {
		return []string{fallback}
	}
	return commit.Parents
}

func isRegularFile(version git.Version) bool {
	return version.Mode == git.ModeFile || version.Mode == git.ModeExecutable
}

// parentsOutside returns the parents that are not themselves in commits.
func parentsOutside(commits []git.Commit) []string {
	var parents []string
	for _, commit := range commits {
		parents = append(parents, commit.Parents...)
	}
	return slices.DeleteFunc(parents, func(parent string) bool {
		return slices.ContainsFunc(commits, func(commit git.Commit) bool { return commit.OID == parent })
	})
}

// describe names the files that are secrets, and that none of the base commits has.
func (s *secretSearch) describe(ctx context.Context, files []fileVersion, bases []string) ([]string, error) {
	// Most work has no suspect, and then the bases need not be read.
	suspects := slices.DeleteFunc(files, func(file fileVersion) bool {
		return s.isTarget(file.path) || !file.looksSecret()
	})
	if len(suspects) == 0 {
		return nil, nil
	}
	before, err := s.readStartingPoint(ctx, bases, suspects)
	if err != nil {
		return nil, fmt.Errorf("read the files that the work started from: %w", err)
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

func (s *secretSearch) isTarget(file string) bool {
	return slices.ContainsFunc(s.targets, func(target string) bool { return path.Clean("/"+target) == "/"+file })
}

func (s *secretSearch) readStartingPoint(ctx context.Context, commits []string, suspects []fileVersion) (startingPoint, error) {
	before := startingPoint{pathsOf: map[string][]string{}, versionsAt: map[string][]fileVersion{}}
	isSuspect := map[string]bool{}
	for _, file := range suspects {
		isSuspect[file.path] = true
	}
	var earlier []fileVersion
	for _, commit := range slices.Compact(commits) {
		entries, err := s.w.Repo.Tree(ctx, commit)
		if err != nil {
			return before, err
		}
		for _, entry := range entries {
			before.pathsOf[entry.OID] = append(before.pathsOf[entry.OID], entry.Path)
			if isSuspect[entry.Path] {
				earlier = append(earlier, fileVersion{path: entry.Path, blob: entry.OID})
			}
		}
	}
	err := s.examineBlobs(ctx, earlier)
	for _, version := range earlier {
		before.versionsAt[version.path] = append(before.versionsAt[version.path], version)
	}
	return before, err
}
