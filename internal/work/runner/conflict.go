package runner

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
)

// rejectConflict returns the event for a task whose branch conflicts with the branch onto. Onto is "" for trunk.
func (a *attempt) rejectConflict(summary, onto string) flow.Event {
	event := a.reject(summary, a.Tip, feedback.New(feedback.Conflict, nil, "", feedback.Section{Heading: summary}))
	event.Feedback.Onto = onto
	return event
}

// pauseInMerge merges the conflicting branch into the task's worktree without committing, and reports whether that
// left conflicts. After a crash it continues the merge that it had started.
func (a *attempt) pauseInMerge(ctx context.Context) (hasConflicts bool, err error) {
	if a.PausedMerge != nil && len(a.PausedMerge.Conflicts) > 0 {
		return true, nil
	}
	if a.PausedMerge == nil {
		if a.PausedMerge, err = a.chooseWhatToMerge(ctx); err != nil {
			return false, err
		}
		a.record()
	}
	g, done := a.gitIn(ctx, a.site.Path)
	defer done()
	err = g.StartMerge(ctx, a.PausedMerge.Commit, git.MergePolicy{})
	conflict, isConflict := errors.AsType[*git.Conflict](err)
	if !isConflict {
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%s, and merging %s into its worktree failed: %w", a.Feedback.Summary, a.PausedMerge.Branch, err)
			a.PausedMerge = nil
		}
		return false, err
	}
	a.w.Step("merge paused")
	if err := a.rememberConflicts(a.site.Path, conflict.Files); err != nil {
		return false, err
	}
	a.Feedback.Feedback = conflictFeedback("These files conflict with "+a.PausedMerge.Branch+":", conflict.Files)
	return true, nil
}

func (a *attempt) chooseWhatToMerge(ctx context.Context) (*task.PausedMerge, error) {
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return nil, err
	}
	if onto := a.Feedback.Onto; onto != branches.Trunk && branches.Tip(onto) != "" {
		return &task.PausedMerge{Branch: onto, Commit: branches.Tip(onto)}, nil
	}
	start, err := branches.Start(ctx)
	if err != nil {
		return nil, err
	}
	return &task.PausedMerge{Branch: branches.Trunk, Commit: start.Commit}, nil
}

// rememberConflicts keeps a digest of each file in conflict, so that checkResolved can tell whether the agent changed it.
func (a *attempt) rememberConflicts(worktree string, files []string) error {
	for _, path := range files {
		digest, err := fileDigest(filepath.Join(worktree, path))
		if err != nil {
			return fmt.Errorf("read the files in conflict: %w", err)
		}
		a.PausedMerge.Conflicts = append(a.PausedMerge.Conflicts, task.ConflictFile{Path: []byte(path), Digest: digest})
	}
	return nil
}

func conflictFeedback(heading string, files []string) feedback.Feedback {
	return feedback.New(feedback.Conflict, files, "", feedback.Section{Heading: heading, Text: strings.Join(files, "\n")})
}

// unresolvedError lists the conflicts of our own merge that are left.
type unresolvedError struct{ files []string }

func (e *unresolvedError) Error() string { return "conflicts are left in " + text.FirstFew(e.files) }

// checkResolved returns an *unresolvedError if a file of our merge still has its markers. A conflict without markers,
// as in a binary file, is resolved once the file has been changed or staged.
func (a *attempt) checkResolved(worktree string, unmerged []string) error {
	if len(a.PausedMerge.Conflicts) == 0 { // The run died before it could list them.
		if err := a.rememberConflicts(worktree, unmerged); err != nil {
			return err
		}
	}
	marker := conflictMarkerOf(a.PausedMerge)
	var left []string
	for _, file := range a.PausedMerge.Conflicts {
		path := string(file.Path)
		digest, err := fileDigest(filepath.Join(worktree, path))
		if err != nil {
			return fmt.Errorf("read the files in conflict: %w", err)
		}
		hasMarkers, err := hasMatch(filepath.Join(worktree, path), marker)
		if err != nil {
			return fmt.Errorf("look for conflict markers: %w", err)
		}
		if hasMarkers || digest == file.Digest && slices.Contains(unmerged, path) {
			left = append(left, path)
		}
	}
	if len(left) > 0 {
		return &unresolvedError{left}
	}
	return nil
}

// conflictMarkerOf matches the conflict markers that git writes for our merge.
func conflictMarkerOf(paused *task.PausedMerge) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(<{7,} HEAD|>{7,} ` + regexp.QuoteMeta(paused.Commit) + `)\b`)
}

// committedMarkers lists the files of our merge that have its conflict markers in a commit. Paused may be nil.
func committedMarkers(ctx context.Context, repo *git.Repo, paused *task.PausedMerge, commit string) ([]string, error) {
	if paused == nil {
		return nil, nil
	}
	var blobs, marked []string
	for _, file := range paused.Conflicts {
		blobs = append(blobs, commit+":"+string(file.Path))
	}
	marker := conflictMarkerOf(paused)
	err := repo.Blobs(ctx, blobs, func(i int, content io.Reader) error {
		if marker.MatchReader(bufio.NewReader(content)) {
			marked = append(marked, string(paused.Conflicts[i].Path))
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("look for conflict markers: %w", err)
	}
	return marked, nil
}

// hasMatch reports whether path is a regular file with a match in it.
func hasMatch(path string, pattern *regexp.Regexp) (bool, error) {
	if info, err := os.Lstat(path); disk.Absent(err) || err == nil && !info.Mode().IsRegular() {
		return false, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return pattern.MatchReader(bufio.NewReader(file)), nil
}

// clearPausedMerge forgets our merge, once it has been committed or given up. It returns an *unresolvedError if
// the markers were committed.
func (a *attempt) clearPausedMerge(ctx context.Context, tip string) error {
	if a.PausedMerge == nil {
		return nil
	}
	marked, err := committedMarkers(ctx, a.w.Repo, a.PausedMerge, tip)
	if err != nil {
		return err
	}
	if len(marked) > 0 {
		return &unresolvedError{marked}
	}
	isMerged, err := a.w.Repo.IsAncestor(ctx, a.PausedMerge.Commit, tip)
	if err != nil {
		return err
	}
	if isMerged {
		a.MergedIn = a.PausedMerge.Commit
	}
	a.PausedMerge = nil
	return nil
}
