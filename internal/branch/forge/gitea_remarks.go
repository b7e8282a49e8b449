package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// giteaJobPage matches the end of the address of an Actions job's page. The numbers in it are not ids.
var giteaJobPage = text.Regexp(`/actions/runs/\d+/jobs/\d+$`)

func (g gitea) FailedChecks(ctx context.Context, pull Pull) ([]FailedCheck, error) {
	statuses, err := g.statuses(ctx, pull.Head)
	var failed []FailedCheck
	for _, status := range statuses {
		if status.result() != Failing {
			continue
		}
		check := FailedCheck{Name: status.Context, Description: cmp.Or(status.Description, status.State), URL: status.URL, job: giteaJobPage().FindString(status.URL)}
		if strings.HasPrefix(check.URL, "/") { // The subpath is in it already.
			check.URL = strings.TrimSuffix(g.repo.webAddress(), "/"+g.repo.Subpath) + check.URL
		}
		failed = append(failed, check)
	}
	return failed, err
}

// giteaAction is a run of a workflow, or one of its jobs.
type giteaAction struct {
	ID  int64  `json:"id"`
	URL string `json:"html_url"`
}

func (g gitea) Log(ctx context.Context, pull Pull, check FailedCheck) (string, error) {
	if check.job == "" {
		return "", nil
	}
	runPage, _, _ := strings.Cut(check.job, "/jobs/")
	run, err := g.findAction(ctx, "/actions/runs?head_sha="+url.QueryEscape(pull.Head), runPage)
	if err != nil || run == 0 {
		return "", err
	}
	job, err := g.findAction(ctx, fmt.Sprintf("/actions/runs/%d/jobs", run), check.job)
	if err != nil || job == 0 {
		return "", err
	}
	var end logEnd
	_, err = g.do(ctx, http.MethodGet, fmt.Sprintf("/actions/jobs/%d/logs", job), nil, &end)
	return withoutTimestamps(g.withoutSecret(end.String())), err
}

// findAction returns the id of the run or job whose page has an address with this end, or 0.
func (g gitea) findAction(ctx context.Context, list, pageEnd string) (int64, error) {
	type actions struct {
		Total int           `json:"total_count"`
		Runs  []giteaAction `json:"workflow_runs"`
		Jobs  []giteaAction `json:"jobs"`
	}
	for number, seen := 1, 0; ; number++ {
		found, err := giteaGet[actions](ctx, g.giteaClient, giteaPage(list, number))
		listed := slices.Concat(found.Runs, found.Jobs)
		for _, action := range listed {
			if strings.HasSuffix(action.URL, pageEnd) {
				return action.ID, nil
			}
		}
		if seen += len(listed); err != nil || len(listed) == 0 || seen >= found.Total {
			return 0, err
		}
	}
}

type giteaUser struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

type giteaReview struct {
	ID        int64     `json:"id"`
	User      giteaUser `json:"user"`
	State     string    `json:"state"`
	Body      string    `json:"body"`
	Official  bool      `json:"official"`
	Dismissed bool      `json:"dismissed"`
	Comments  int       `json:"comments_count"`
}

func (r giteaReview) asksForChanges() bool { return r.State == "REQUEST_CHANGES" }

// giteaReviews are a pull request's reviews, oldest first.
type giteaReviews struct {
	all []giteaReview
	// writers has the ids of the people with write access.
	writers map[int64]bool
}

// reviews reads the reviews that have been submitted, and finds out which reviewers have write access.
func (g gitea) reviews(ctx context.Context, number int) (giteaReviews, error) {
	all, err := giteaList[giteaReview](ctx, g.giteaClient, fmt.Sprintf("/pulls/%d/reviews", number))
	found := giteaReviews{writers: map[int64]bool{}}
	found.all = slices.DeleteFunc(all, func(review giteaReview) bool { return review.State == "PENDING" || review.State == "REQUEST_REVIEW" })
	if err != nil || len(found.all) == 0 {
		return found, err
	}
	slices.SortFunc(found.all, func(a, b giteaReview) int { return cmp.Compare(a.ID, b.ID) })
	// Only an administrator may ask for someone's permission. Anyone may ask who can be assigned.
	assignees, err := giteaGet[[]giteaUser](ctx, g.giteaClient, "/assignees")
	for _, user := range assignees {
		found.writers[user.ID] = true
	}
	for _, review := range found.all {
		found.writers[review.User.ID] = found.writers[review.User.ID] || review.Official
	}
	return found, err
}

// opinions returns each writer's last approval or request for changes, unless that was dismissed.
func (r giteaReviews) opinions() []giteaReview {
	var last []giteaReview
	for _, review := range r.all {
		if r.writers[review.User.ID] && (review.asksForChanges() || review.State == "APPROVED") {
			last = slices.DeleteFunc(last, func(earlier giteaReview) bool { return earlier.User.ID == review.User.ID })
			last = append(last, review)
		}
	}
	return slices.DeleteFunc(last, func(review giteaReview) bool { return review.Dismissed })
}

func (g gitea) readReview(ctx context.Context, rules giteaBranch, pull *Pull) error {
	reviews, err := g.reviews(ctx, pull.Number)
	opinions := reviews.opinions()
	official := slices.DeleteFunc(slices.Clone(opinions), func(review giteaReview) bool { return !review.Official })
	switch {
	case slices.ContainsFunc(opinions, giteaReview.asksForChanges):
		pull.Review = ChangesRequested
	case len(official) < rules.Approvals:
		pull.Review = ReviewRequired
	case len(opinions) > 0:
		pull.Review = Approved
	}
	return err
}

type giteaComment struct {
	ID       int64      `json:"id"`
	User     giteaUser  `json:"user"`
	Body     string     `json:"body"`
	Path     string     `json:"path"`
	NewLine  int        `json:"position"`
	OldLine  int        `json:"original_position"`
	Resolver *giteaUser `json:"resolver"`
}

func (g gitea) Threads(ctx context.Context, pull Pull) ([]Thread, error) {
	reviews, err := g.reviews(ctx, pull.Number)
	if err != nil {
		return nil, err
	}
	var threads []Thread
	for _, review := range reviews.opinions() {
		if review.asksForChanges() {
			threads = append(threads, Thread{AsksForChanges: true, Comments: []Comment{{Author: review.User.Login, Body: review.Body, Trusted: true}}})
		}
	}
	for _, review := range reviews.all {
		if review.Comments == 0 {
			continue
		}
		comments, err := giteaGet[[]giteaComment](ctx, g.giteaClient, fmt.Sprintf("/pulls/%d/reviews/%d/comments", pull.Number, review.ID))
		if err != nil {
			return nil, err
		}
		threads = append(threads, giteaThreads(comments, reviews.writers)...)
	}
	return threads, nil
}

// giteaThreads groups one review's comments. Gitea has no thread id: a reply joins the review that it answers, on the
// same line, and the first comment on a line says whether the thread is resolved.
func giteaThreads(comments []giteaComment, writers map[int64]bool) []Thread {
	slices.SortFunc(comments, func(a, b giteaComment) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.NewLine, b.NewLine), cmp.Compare(a.OldLine, b.OldLine), cmp.Compare(a.ID, b.ID))
	})
	var threads []Thread
	var first giteaComment
	for i, comment := range comments {
		startsThread := i == 0 || comment.Path != first.Path || comment.NewLine != first.NewLine || comment.OldLine != first.OldLine
		if startsThread {
			first = comment
		}
		if first.Resolver != nil {
			continue
		}
		if startsThread {
			threads = append(threads, Thread{File: comment.Path, Line: cmp.Or(comment.NewLine, comment.OldLine)})
		}
		thread := &threads[len(threads)-1]
		thread.Comments = append(thread.Comments, Comment{Author: comment.User.Login, Body: comment.Body, Trusted: writers[comment.User.ID]})
	}
	return threads
}
