package mcp

import (
	"context"
	"encoding/json"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// The arguments of each tool are named as its command's flags, with "_" for "-".

type scope struct {
	Task    string   `json:"task,omitempty" jsonschema:"what you will do, for others to read"`
	Plan    uint     `json:"plan,omitempty" jsonschema:"a plan number that only one claim may have"`
	Feature string   `json:"feature,omitempty" jsonschema:"a feature that only one claim may have"`
	Files   []string `json:"files,omitempty" jsonschema:"globs of the files that others must leave to you"`
	Offline bool     `json:"offline,omitempty" jsonschema:"where claims are shared, claim on this machine now and publish later"`
}

func (s scope) request() app.ClaimRequest {
	return app.ClaimRequest{Task: s.Task, Plan: int(min(s.Plan, 999_999_999)), Feature: s.Feature, Files: s.Files, Offline: s.Offline}
}

type nameArg struct {
	Name string `json:"name,omitempty" jsonschema:"a worktree; the default is the one that you are in"`
}

type fetchArg struct {
	Fetch bool `json:"fetch,omitempty" jsonschema:"fetch from the remote first"`
}

type dryRunArg struct {
	DryRun bool `json:"dry_run,omitempty" jsonschema:"show what would happen, and change nothing"`
}

type worktreeArgs struct {
	Name string `json:"name" jsonschema:"the name of the worktree and its branch"`
	Base string `json:"base,omitempty" jsonschema:"where a new branch starts, if not from trunk"`
	scope
	fetchArg
}

type claimArgs struct {
	nameArg
	scope
}

type releaseArgs struct {
	nameArg
	Validate bool   `json:"validate,omitempty" jsonschema:"run the verify command first"`
	Commit   string `json:"commit,omitempty" jsonschema:"a commit to record in the release history"`
}

func (a releaseArgs) request() app.ReleaseRequest {
	return app.ReleaseRequest{Validate: a.Validate, Commit: a.Commit}
}

type cleanupArgs struct {
	releaseArgs
	KeepBranch bool `json:"keep_branch,omitempty" jsonschema:"keep the branch even if it has landed"`
	fetchArg
	dryRunArg
}

type checkArgs struct {
	Paths  []string `json:"paths,omitempty" jsonschema:"the paths that you want to change"`
	Staged bool     `json:"staged,omitempty" jsonschema:"check what a commit would change"`
}

type conflictsArgs struct {
	Name string `json:"name,omitempty" jsonschema:"only this worktree's pairs, with the lines that clash"`
	fetchArg
}

type checkpointArgs struct {
	nameArg
	All     bool   `json:"all,omitempty" jsonschema:"save every checkout"`
	Message string `json:"message,omitempty" jsonschema:"describes the checkpoint, which is then never thinned out"`
}

type undoArgs struct {
	nameArg
	List bool   `json:"list,omitempty" jsonschema:"only list the checkpoints"`
	To   string `json:"to,omitempty" jsonschema:"the id of the checkpoint to go to"`
	dryRunArg
}

type syncArgs struct {
	nameArg
	All     bool `json:"all,omitempty" jsonschema:"sync trunk, and every worktree that nobody else is using"`
	Merge   bool `json:"merge,omitempty" jsonschema:"merge instead of rebasing"`
	Resolve bool `json:"resolve,omitempty" jsonschema:"on a conflict, leave git's paused rebase for you to resolve"`
	dryRunArg
}

type prArgs struct {
	nameArg
	Title    string `json:"title,omitempty" jsonschema:"the title, if not the claim's task"`
	Body     string `json:"body,omitempty" jsonschema:"the description"`
	Draft    bool   `json:"draft,omitempty" jsonschema:"open it as a draft"`
	Feedback bool   `json:"feedback,omitempty" jsonschema:"push nothing, and return its failed checks with their logs, and its open review threads"`
	dryRunArg
}

type sendArgs struct {
	Name string `json:"name,omitempty" jsonschema:"the worktree or claim whose agent gets the message"`
	All  bool   `json:"all,omitempty" jsonschema:"send it to every other running agent, in place of a name"`
	Text string `json:"text" jsonschema:"the message, of at most 64 KiB"`
}

// eitherAnswer is the answer of a tool whose arguments decide its type.
type eitherAnswer struct{ api.Answer }

func (a eitherAnswer) MarshalJSON() ([]byte, error) { return json.Marshal(a.Answer) }

func reading(name, description string) sdk.Tool {
	return sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}
}

func writing(name, description string) sdk.Tool {
	return sdk.Tool{Name: name, Description: description}
}

func (s *server) addTools() {
	addTool(s, reading("status", "Show every worktree, claim and task, and the next step for each."), status)
	addTool(s, writing("worktree", "Create a worktree and its branch, claim it, and return its path."), worktree)
	addTool(s, writing("claim", "Claim a worktree, or a name, plan, feature or files without one. Repeat it to update your claim."), claim)
	addTool(s, writing("release", "Release your claim, and keep its worktree."), release)
	addTool(s, writing("release_and_cleanup", "Release your claim and remove its worktree, unless that holds unsaved work or is in use."), releaseAndCleanup)
	addTool(s, reading("check", "Say whether you may change some paths, and if not, who holds them."), check)
	addTool(s, reading("conflicts", "Show which worktrees would not merge with each other or with trunk, uncommitted work included."), conflicts)
	addTool(s, writing("checkpoint", "Save the state of a checkout, so that undo can bring it back."), checkpoint)
	addTool(s, writing("undo", "Take a checkout back to its last checkpoint. The present is saved first."), undo)
	addTool(s, writing("sync", "Fetch, take in what others have pushed, and rebase onto the parent or trunk. Uncommitted work comes along."), syncUp)
	addTool(s, writing("pr", "Push a branch, and open or update its pull request. With feedback, only say what stands between it and its merge."), pr)
	addTool(s, writing("send", "Send a message to another agent, for example to ask it to release a file."), send)
}

func send(ctx context.Context, c call, args sendArgs) (*api.Sent, error) {
	return c.Send(ctx, app.SendRequest{Name: args.Name, All: args.All, Text: args.Text})
}

func status(ctx context.Context, c call, args fetchArg) (*api.Status, error) {
	return c.Status(ctx, app.StatusRequest{Fetch: args.Fetch})
}

func worktree(ctx context.Context, c call, args worktreeArgs) (*api.Worktree, error) {
	return c.Worktree(ctx, app.WorktreeRequest{Name: args.Name, Claim: args.request(), Base: args.Base, Fetch: args.Fetch})
}

func claim(ctx context.Context, c call, args claimArgs) (*api.Claimed, error) {
	if err := c.requireNameIfGone(args.Name); err != nil {
		return nil, err
	}
	return c.Claim(ctx, args.Name, args.request())
}

func release(ctx context.Context, c call, args releaseArgs) (*api.Released, error) {
	req := args.request()
	req.OnlyOwn = true
	return c.Release(ctx, args.Name, req)
}

func releaseAndCleanup(ctx context.Context, c call, args cleanupArgs) (*api.Outcome, error) {
	release := args.request()
	release.OnlyOwn = true
	return c.Remove(ctx, args.Name, app.RemoveRequest{Release: &release, KeepBranch: args.KeepBranch, Fetch: args.Fetch, DryRun: args.DryRun})
}

func check(ctx context.Context, c call, args checkArgs) (*api.Checked, error) {
	return c.Check(ctx, app.CheckRequest{Paths: args.Paths, Staged: args.Staged})
}

func conflicts(ctx context.Context, c call, args conflictsArgs) (*api.Conflicts, error) {
	return c.Conflicts(ctx, app.ConflictsRequest{Name: args.Name, Fetch: args.Fetch})
}

func checkpoint(ctx context.Context, c call, args checkpointArgs) (*api.Checkpoints, error) {
	if err := c.requireNameIfGone(args.Name); err != nil && !args.All {
		return nil, err
	}
	return c.Checkpoint(ctx, app.CheckpointRequest{Name: args.Name, All: args.All, Message: args.Message})
}

func undo(ctx context.Context, c call, args undoArgs) (*eitherAnswer, error) {
	if err := c.requireNameIfGone(args.Name); err != nil {
		return nil, err
	}
	var answer api.Answer
	var err error
	if args.List {
		answer, err = c.Checkpoints(ctx, args.Name)
	} else {
		answer, err = c.Undo(ctx, app.UndoRequest{Name: args.Name, To: args.To, DryRun: args.DryRun})
	}
	if err != nil {
		return nil, err
	}
	return &eitherAnswer{answer}, nil
}

func syncUp(ctx context.Context, c call, args syncArgs) (*api.Sync, error) {
	req := app.SyncRequest{All: args.All, Merge: args.Merge, Resolve: args.Resolve, DryRun: args.DryRun}
	if args.Name != "" {
		req.Names = []string{args.Name}
	}
	return c.Sync(ctx, req)
}

func pr(ctx context.Context, c call, args prArgs) (*eitherAnswer, error) {
	req := app.ProposeRequest{Name: args.Name, Title: args.Title, Body: args.Body, Draft: args.Draft, DryRun: args.DryRun}
	if args.Feedback {
		report, err := c.Feedback(ctx, req)
		if report == nil {
			return nil, err
		}
		return &eitherAnswer{report}, err
	}
	proposed, err := c.Propose(ctx, req)
	if proposed == nil {
		return nil, err
	}
	return &eitherAnswer{proposed}, err
}
