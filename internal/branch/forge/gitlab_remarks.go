package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// gitLabFailedJob is a job, or a bridge to another pipeline, as the REST API lists it.
type gitLabFailedJob struct {
	ID           int64  `json:"id"`
	Name         string `json:"name"`
	Stage        string `json:"stage"`
	URL          string `json:"web_url"`
	AllowFailure bool   `json:"allow_failure"`
	Reason       string `json:"failure_reason"`
	Downstream   *struct {
		ID      int64 `json:"id"`
		Project int64 `json:"project_id"`
	} `json:"downstream_pipeline"`
}

func (g gitLab) FailedChecks(ctx context.Context, pull Pull) ([]FailedCheck, error) {
	found, err := g.mergeRequest(ctx, pull.Number, "headPipeline { id status project { fullPath } }")
	pipeline := found.HeadPipeline
	if err != nil || pipeline == nil {
		return nil, err
	}
	project := cmp.Or(pipeline.Project.FullPath, g.repo.Path) // A fork's pipeline may be in the fork.
	failed, err := g.failedJobs(ctx, url.PathEscape(project), path.Base(pipeline.ID))
	if len(failed) == 0 && gitLabChecks(pipeline.Status) == Failing { // It was cancelled, has a bad file, or ran elsewhere.
		failed = []FailedCheck{{Name: "the pipeline", Description: strings.ToLower(pipeline.Status), URL: pull.URL + "/pipelines"}}
	}
	return failed, err
}

// failedJobs lists the jobs that make a pipeline fail, with those of the pipelines that it has started.
func (g gitLab) failedJobs(ctx context.Context, project, pipeline string) ([]FailedCheck, error) {
	var failed []FailedCheck
	for _, list := range []string{"jobs", "bridges"} {
		jobs, err := g.allJobs(ctx, fmt.Sprintf("projects/%s/pipelines/%s/%s", project, pipeline, list))
		if err != nil {
			return nil, err
		}
		for _, job := range jobs {
			check := FailedCheck{Name: job.Name, URL: job.URL}
			check.Description = strings.ReplaceAll(cmp.Or(job.Reason, "failed"), "_", " ") + " in the stage " + job.Stage
			if list == "jobs" {
				check.job = fmt.Sprintf("projects/%s/jobs/%d/trace", project, job.ID)
			}
			var below []FailedCheck
			if started := job.Downstream; started != nil {
				below, err = g.failedJobs(ctx, strconv.FormatInt(started.Project, 10), strconv.FormatInt(started.ID, 10))
				if err != nil && !isDenied(err) {
					return nil, err
				}
			}
			failed = slices.Concat(failed, []FailedCheck{check}, below)
		}
	}
	return failed, nil
}

// allJobs reads every page of a list of failed jobs, and leaves out those that are allowed to fail.
func (g gitLab) allJobs(ctx context.Context, list string) ([]gitLabFailedJob, error) {
	const perPage = 100
	var all []gitLabFailedJob
	for number := 1; ; number++ {
		jobs, err := get[[]gitLabFailedJob](ctx, g.client, fmt.Sprintf("%s?scope%%5B%%5D=failed&per_page=%d&page=%d", list, perPage, number))
		all = append(all, jobs...)
		if err != nil || len(jobs) < perPage {
			return slices.DeleteFunc(all, func(job gitLabFailedJob) bool { return job.AllowFailure }), err
		}
	}
}

// gitLabSectionMark is where a folding part of a log starts or ends.
var gitLabSectionMark = text.Regexp(`section_(start|end):\d+:[^\r\n]*\r`)

func (g gitLab) Log(ctx context.Context, _ Pull, check FailedCheck) (string, error) {
	if check.job == "" {
		return "", nil
	}
	log, err := g.log(ctx, check.job)
	return withoutTimestamps(gitLabSectionMark().ReplaceAllString(log, "")), err
}

type gitLabDiscussion struct {
	ID                   string
	Resolvable, Resolved bool
	Notes                page[gitLabNote]
}

type gitLabNote struct {
	Body, MaxAccessLevelOfAuthor string
	System, Internal             bool
	Author                       struct{ Username string }
	Position                     struct {
		FilePath         string
		NewLine, OldLine int
	}
}

// discussions reads one page of threads, each with one page of its notes.
func (g gitLab) discussions(ctx context.Context, number int, after, notesAfter string) (page[gitLabDiscussion], error) {
	const note = "body system internal maxAccessLevelOfAuthor author { username } position { filePath newLine oldLine }"
	notes := fmt.Sprintf("notes(first: 100%s) { nodes { %s } %s }", notesAfter, note, pageInfo)
	found, err := g.mergeRequest(ctx, number, fmt.Sprintf("discussions(first: 100%s) { nodes { id resolvable resolved %s } %s }", after, notes, pageInfo))
	return found.Discussions, err
}

// openDiscussions reads one page of threads, and keeps the unresolved ones, each with all its notes.
func (g gitLab) openDiscussions(ctx context.Context, number int, after string) (page[gitLabDiscussion], error) {
	found, err := g.discussions(ctx, number, after, "")
	if err != nil {
		return found, err
	}
	found.Nodes = slices.DeleteFunc(found.Nodes, func(each gitLabDiscussion) bool { return !each.Resolvable || each.Resolved })
	for i, open := range found.Nodes {
		// No field gives one thread, so its page is read again for the later notes.
		found.Nodes[i].Notes.Nodes, err = restOf(open.Notes, func(notesAfter string) (page[gitLabNote], error) {
			again, err := g.discussions(ctx, number, after, notesAfter)
			if at := slices.IndexFunc(again.Nodes, func(each gitLabDiscussion) bool { return each.ID == open.ID }); at >= 0 {
				return again.Nodes[at].Notes, err
			}
			return page[gitLabNote]{}, err
		})
		if err != nil {
			return found, err
		}
	}
	return found, nil
}

func (g gitLab) Threads(ctx context.Context, pull Pull) ([]Thread, error) {
	found, err := g.mergeRequest(ctx, pull.Number, gitLabReviewers)
	if err != nil {
		return nil, err
	}
	var threads []Thread
	for _, reviewer := range found.Reviewers.Nodes {
		if reviewer.asksForChanges() {
			threads = append(threads, Thread{AsksForChanges: true, Comments: []Comment{{Author: reviewer.Username, Trusted: true}}})
		}
	}
	open, err := allPages(func(after string) (page[gitLabDiscussion], error) { return g.openDiscussions(ctx, pull.Number, after) })
	for _, discussion := range open {
		if notes := slices.DeleteFunc(discussion.Notes.Nodes, func(note gitLabNote) bool { return note.System }); len(notes) > 0 {
			threads = append(threads, gitLabThread(notes))
		}
	}
	return threads, err
}

// gitLabThread converts a thread. An internal note counts as hidden, since an agent may repeat what it reads in public.
func gitLabThread(notes []gitLabNote) Thread {
	place := notes[0].Position
	thread := Thread{File: place.FilePath, Line: cmp.Or(place.NewLine, place.OldLine)}
	for _, note := range notes {
		writes := slices.Contains([]string{"Developer", "Maintainer", "Owner"}, note.MaxAccessLevelOfAuthor)
		thread.Comments = append(thread.Comments, Comment{Author: note.Author.Username, Body: note.Body, Trusted: writes && !note.Internal})
	}
	return thread
}
