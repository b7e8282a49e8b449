package runner

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
)

// rejectConflict returns the event for a branch that conflicts with another, or with trunk for "".
func (a *attempt) rejectConflict(summary, onto string) flow.Event {
	event := a.reject(summary, a.Tip, feedback.New(feedback.Conflict, nil, "", feedback.Section{Heading: summary}))
	event.Feedback.Onto = onto
	return event
}

// pauseInMerge leaves the worktree in git's own merge of what the task conflicts with, and reports whether that has
// conflicts. After a crash it takes up the merge that it had started.
func (a *attempt) pauseInMerge(ctx context.Context) (conflicts bool, err error) {
	if a.Merging != nil && len(a.Merging.Conflicts) > 0 {
		return true, nil
	}
	if a.Merging == nil {
		if a.Merging, err = a.chooseWhatToMerge(ctx); err != nil {
			return false, err
		}
		a.record()
	}
	g, done := workspace.Interruptible(ctx, a.w.Repo.In(a.site.Path).WithEnv(a.Mark()))
	defer done()
	err = g.StartMerge(ctx, a.Merging.Commit, git.MergePolicy{})
	conflict, conflicts := errors.AsType[*git.Conflict](err)
	if !conflicts {
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%s, and merging %s into its worktree failed: %w", a.Feedback.Summary, a.Merging.Branch, err)
			a.Merging = nil
		}
		return false, err
	}
	a.w.Step("merge paused")
	if err := a.noteConflicts(a.site.Path, conflict.Files); err != nil {
		return false, err
	}
	a.Feedback.Feedback = a.describeConflicts("These files conflict with "+a.Merging.Branch+":", conflict.Files)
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

func (a *attempt) noteConflicts(worktree string, files []string) error {
	for _, path := range files {
		digest, err := digestOf(filepath.Join(worktree, path))
		if err != nil {
			return fmt.Errorf("read the files in conflict: %w", err)
		}
		a.Merging.Conflicts = append(a.Merging.Conflicts, task.SetUpFile{Path: []byte(path), Digest: digest})
	}
	return nil
}

func (a *attempt) describeConflicts(heading string, files []string) feedback.Feedback {
	return feedback.New(feedback.Conflict, files, "", feedback.Section{Heading: heading, Text: strings.Join(files, "\n")})
}

// unresolvedError lists the conflicts of our own merge that are left.
type unresolvedError struct{ files []string }

func (e *unresolvedError) Error() string { return "conflicts are left in " + text.FirstFew(e.files) }

// checkResolved returns an *unresolvedError if a file of our merge still has its markers. A conflict without markers,
// as in a binary file, is resolved once the file has been changed or staged.
func (a *attempt) checkResolved(worktree string, unmerged []string) error {
	if len(a.Merging.Conflicts) == 0 { // The run died before it could list them.
		if err := a.noteConflicts(worktree, unmerged); err != nil {
			return err
		}
	}
	marker := regexp.MustCompile(`(?m)^(<{7,} HEAD|>{7,} ` + regexp.QuoteMeta(a.Merging.Commit) + `)\b`)
	var left []string
	for _, file := range a.Merging.Conflicts {
		path := string(file.Path)
		digest, err := digestOf(filepath.Join(worktree, path))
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

// noteMergeIsOver forgets our merge, once it has been committed or given up.
func (a *attempt) noteMergeIsOver(ctx context.Context, tip string) error {
	if a.Merging == nil {
		return nil
	}
	isMerged, err := a.w.Repo.IsAncestor(ctx, a.Merging.Commit, tip)
	if err != nil {
		return err
	}
	if isMerged {
		a.TookIn = a.Merging.Commit
	}
	a.Merging = nil
	return nil
}
