package publish

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// Report is what stands between a branch and its merge.
type Report struct {
	Name, Branch string
	Pull         forge.Pull
	Verdict      forge.Verdict
	Remarks
}

// Remarks are what the checks and the reviewers say of a pull request.
type Remarks struct {
	// Feedback has at most one entry for the checks, and one for the review.
	Feedback []feedback.Feedback
	// LeftOut counts the threads and replies that were left out, because they are hidden or their authors have no write access.
	LeftOut int
}

// ReadFeedback reports on a branch's pull request. It changes nothing, so anyone may ask, whoever has the claim.
func ReadFeedback(ctx context.Context, w *workspace.Workspace, name string) (*Report, error) {
	b, err := loadToRead(ctx, w, name)
	if err != nil {
		return nil, err
	}
	pull, err := b.pullToRead(ctx)
	if err != nil {
		return nil, err
	}
	report := &Report{Name: b.target.Name, Branch: b.name, Pull: pull, Verdict: forge.Judge(pull, forge.Terms{})}
	if !pull.IsOpen() {
		return report, nil
	}
	if pull.Head != b.tip {
		w.Log.Warn("the pull request is at another commit than " + b.name + ", so some of this may be out of date")
	}
	if report.Remarks, err = ReadRemarks(ctx, w, b.hub, pull); err != nil {
		return nil, err
	}
	return report, nil
}

func loadToRead(ctx context.Context, w *workspace.Workspace, name string) (*branch, error) {
	const dryRun = true
	v, err := txn.LoadToChange(ctx, w, dryRun)
	if err != nil {
		return nil, err
	}
	b := &branch{w: w, view: v}
	if b.target, err = v.Pick(name, "pr"); err != nil {
		return nil, err
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return nil, err
	}
	if b.name = v.BranchOf(b.target, branches); b.name == "" {
		return nil, b.noBranch()
	}
	return b, b.fetch(ctx)
}

// pullToRead returns the branch's pull request, or the one that the branch is a checkout of.
func (b *branch) pullToRead(ctx context.Context) (forge.Pull, error) {
	if b.hub.Forge == nil {
		return forge.Pull{}, problem.New(problem.Failed, problem.Forge, "reading a pull request takes %s", b.hub.Repository.Needs())
	}
	number := b.family.Record(b.name).Review.Number
	if number == 0 {
		pull, found, err := b.pull(ctx)
		if err != nil {
			return forge.Pull{}, err
		}
		if !found {
			return forge.Pull{}, problem.New(problem.Failed, problem.NotFound, "%s has no pull request", b.name).Hint(problem.RunOn("open one", "pr", b.target.Name))
		}
		number = pull.Number
	}
	return lineage.AskForge(ctx, b.w, func(ctx context.Context) (forge.Pull, error) { return b.hub.Numbered(ctx, number) })
}

// ReadRemarks asks the forge for the failed checks and the open threads of a pull request.
func ReadRemarks(ctx context.Context, w *workspace.Workspace, hub forge.Forge, pull forge.Pull) (Remarks, error) {
	var remarks Remarks
	switch pull.Checks {
	case forge.UnknownChecks:
		w.Log.Warn("this login is not allowed to read the checks")
	case forge.Failing, forge.Pending: // On GitLab, a job can fail while its pipeline still runs.
		checks, err := checksFeedback(ctx, w, hub, pull)
		if err != nil {
			return Remarks{}, fmt.Errorf("read the checks of the pull request %d: %w", pull.Number, err)
		}
		remarks.add(checks)
	}
	threads, err := readThreads(ctx, w, hub, pull)
	if err != nil {
		return Remarks{}, fmt.Errorf("read the review of the pull request %d: %w", pull.Number, err)
	}
	review, leftOut := reviewFeedback(pull, threads)
	remarks.add(review)
	remarks.LeftOut = leftOut
	return remarks, nil
}

func (r *Remarks) add(more feedback.Feedback) {
	if more.Text != "" {
		r.Feedback = append(r.Feedback, more)
	}
}

// mostLogs is how many logs are read. With more, each would get only a few lines of the feedback.
const mostLogs = 16

func checksFeedback(ctx context.Context, w *workspace.Workspace, hub forge.Forge, pull forge.Pull) (feedback.Feedback, error) {
	failed, err := lineage.AskForge(ctx, w, func(ctx context.Context) ([]forge.FailedCheck, error) { return hub.FailedChecks(ctx, pull) })
	if err != nil {
		return feedback.Feedback{}, err
	}
	var files []string
	var sections []feedback.Section
	logs := 0
	for _, check := range failed {
		section := feedback.Section{Heading: strings.TrimSpace("The check " + check.Name + " failed. " + check.URL), Text: check.Description}
		if logs < mostLogs {
			section.Log, err = lineage.AskForge(ctx, w, func(ctx context.Context) (string, error) { return hub.Log(ctx, pull, check) })
			if err != nil { // A log expires, and a job that never started has none.
				section.Log = "Its log could not be read: " + err.Error()
			}
		}
		if section.Log != "" {
			logs++
		}
		files = append(files, check.Files...)
		sections = append(sections, section)
	}
	return feedback.New(feedback.Checks, files, pull.URL, sections...), context.Cause(ctx)
}

func readThreads(ctx context.Context, w *workspace.Workspace, hub forge.Forge, pull forge.Pull) ([]forge.Thread, error) {
	return lineage.AskForge(ctx, w, func(ctx context.Context) ([]forge.Thread, error) { return hub.Threads(ctx, pull) })
}

// reviewFeedback keeps the threads that someone with write access has started, and in those only such people's replies.
func reviewFeedback(pull forge.Pull, threads []forge.Thread) (review feedback.Feedback, leftOut int) {
	var files []string
	var sections []feedback.Section
	for _, thread := range threads {
		if len(thread.Comments) == 0 || !thread.Comments[0].Trusted {
			leftOut++
			continue
		}
		if first := thread.Comments[0]; thread.AsksForChanges {
			sections = append(sections, feedback.Section{Heading: first.Author + " asks for changes.", Text: first.Body})
			continue
		}
		var said []string
		for _, comment := range thread.Comments {
			if comment.Trusted {
				said = append(said, comment.Author+": "+comment.Body)
			} else {
				leftOut++
			}
		}
		files = append(files, thread.File)
		sections = append(sections, feedback.Section{Heading: "On " + thread.Place(), Text: strings.Join(said, "\n")})
	}
	return feedback.New(feedback.Review, files, pull.URL, sections...), leftOut
}

// ReadUnheard returns the first thing that the checks or the reviewers say of a pull request, and that is not among the
// keys in heard. Keys identify what it says. Its Text is "" if there is nothing new.
func ReadUnheard(ctx context.Context, w *workspace.Workspace, hub forge.Forge, pull forge.Pull, heard []string) (said feedback.Feedback, keys []string, err error) {
	if key := "checks " + pull.Head; pull.Checks == forge.Failing && !slices.Contains(heard, key) {
		if said, err = checksFeedback(ctx, w, hub, pull); err != nil {
			return said, nil, fmt.Errorf("read the checks of the pull request %d: %w", pull.Number, err)
		}
		if said.Text != "" {
			return said, []string{key}, nil
		}
	}
	threads, err := readThreads(ctx, w, hub, pull)
	if err != nil {
		return said, nil, fmt.Errorf("read the review of the pull request %d: %w", pull.Number, err)
	}
	threads, keys = unheardThreads(threads, heard)
	said, _ = reviewFeedback(pull, threads)
	return said, keys, nil
}

// unheardThreads returns the threads in which a writer has said something new, with their keys. A thread stays open
// after a commit has answered it, and its line may move, so only its file and the writers' words make up its key.
func unheardThreads(threads []forge.Thread, heard []string) (unheard []forge.Thread, keys []string) {
	for _, thread := range threads {
		said := []string{thread.File}
		for _, comment := range thread.Comments {
			if comment.Trusted {
				said = append(said, comment.Author, comment.Body)
			}
		}
		key := fmt.Sprintf("review %x", sha256.Sum256([]byte(strings.Join(said, "\x00"))))
		if !slices.Contains(heard, key) {
			unheard = append(unheard, thread)
			keys = append(keys, key)
		}
	}
	return unheard, keys
}
