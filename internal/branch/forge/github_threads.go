package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
)

type gitHubThread struct {
	ID, Path           string
	IsResolved         bool
	Line, OriginalLine int
	Comments           page[gitHubComment]
}

type gitHubComment struct {
	Body              string
	IsMinimized       bool
	Author            gitHubActor
	Editor            *gitHubActor
	PullRequestReview *struct{ AuthorCanPushToRepository bool }
}

// gitHubActor has no login if the account was deleted.
type gitHubActor struct {
	Login string
	Type  string `json:"__typename"`
}

func gitHubComments(after string) string {
	const fields = "body isMinimized author { __typename login } editor { __typename login } pullRequestReview { authorCanPushToRepository }"
	return fmt.Sprintf("comments(first: 100%s) { nodes { %s } %s }", after, fields, pageInfo)
}

func (g gitHub) Threads(ctx context.Context, pull Pull) ([]Thread, error) {
	threads, err := g.requestsForChanges(ctx, pull.Number)
	if err != nil {
		return nil, err
	}
	nodes, err := allPages(func(after string) (page[gitHubThread], error) {
		fields := fmt.Sprintf("reviewThreads(first: 100%s) { nodes { id isResolved path line originalLine %s } %s }", after, gitHubComments(""), pageInfo)
		found, _, err := askPull[gitHubPull](ctx, g, pull.Number, fields)
		return found.ReviewThreads, err
	})
	if err != nil {
		return nil, err
	}
	writers := gitHubWriters{g, map[string]bool{}}
	for _, node := range nodes {
		if node.IsResolved {
			continue
		}
		comments, err := restOf(node.Comments, func(after string) (page[gitHubComment], error) {
			query := fmt.Sprintf("query { node(id: %s) { ... on PullRequestReviewThread { %s } } }", quoted(node.ID), gitHubComments(after))
			found, err := ask[struct{ Node gitHubThread }](ctx, g.client, query)
			return found.Node.Comments, err
		})
		if err != nil {
			return nil, err
		}
		thread := Thread{File: node.Path, Line: cmp.Or(node.Line, node.OriginalLine)}
		for _, comment := range comments {
			trusted, err := writers.wrote(ctx, comment)
			if err != nil {
				return nil, err
			}
			thread.Comments = append(thread.Comments, Comment{Author: comment.Author.Login, Body: comment.Body, Trusted: trusted && !comment.IsMinimized})
		}
		threads = append(threads, thread)
	}
	return threads, nil
}

func (g gitHub) requestsForChanges(ctx context.Context, number int) ([]Thread, error) {
	reviews, err := allPages(func(after string) (page[gitHubReview], error) {
		fields := fmt.Sprintf("latestOpinionatedReviews(writersOnly: true, first: 100%s) { nodes { state body author { login } } %s }", after, pageInfo)
		found, _, err := askPull[gitHubPull](ctx, g, number, fields)
		return found.LatestOpinionatedReviews, err
	})
	var requests []Thread
	for _, review := range reviews {
		if review.asksForChanges() {
			requests = append(requests, Thread{AsksForChanges: true, Comments: []Comment{{Author: review.Author.Login, Body: review.Body, Trusted: true}}})
		}
	}
	return requests, err
}

// gitHubWriters finds out who has write access, and remembers it. A comment's authorAssociation cannot tell:
// it is no permission, and it hides private members.
type gitHubWriters struct {
	forge gitHub
	known map[string]bool
}

// wrote reports whether a comment's author, and whoever has edited it, have write access.
func (w gitHubWriters) wrote(ctx context.Context, comment gitHubComment) (trusted bool, err error) {
	if review := comment.PullRequestReview; review != nil {
		trusted = review.AuthorCanPushToRepository
	} else if trusted, err = w.has(ctx, comment.Author); err != nil {
		return false, err
	}
	if !trusted || comment.Editor == nil || *comment.Editor == comment.Author {
		return trusted, nil
	}
	return w.has(ctx, *comment.Editor)
}

func (w gitHubWriters) has(ctx context.Context, actor gitHubActor) (bool, error) {
	if actor.Login == "" || actor.Type == "Bot" { // A person may have the same login as a bot.
		return false, nil
	}
	if writes, asked := w.known[actor.Login]; asked {
		return writes, nil
	}
	path := "repos/" + w.forge.repo.Path + "/collaborators/" + url.PathEscape(actor.Login) + "/permission"
	found, err := get[struct{ Permission string }](ctx, w.forge.client, path)
	if err != nil && !isDenied(err) {
		return false, err
	}
	w.known[actor.Login] = found.Permission == "admin" || found.Permission == "write"
	return w.known[actor.Login], nil
}
