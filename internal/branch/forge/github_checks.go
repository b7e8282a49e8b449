package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/problem"
)

// gitHubCheckFields tell the checks apart, and give their results. gitHubCheckReport adds what they have to say.
const (
	gitHubCheckFields = `... on StatusContext { context state }
		... on CheckRun { databaseId name conclusion checkSuite { id app { slug } workflowRun { event workflow { id name } } } }`
	gitHubCheckReport = gitHubCheckFields + ` ... on StatusContext { description targetUrl }
		... on CheckRun { title summary detailsUrl annotations(first: 50) { nodes { annotationLevel path message location { start { line } } } } }`
)

func gitHubCommitWith(contexts string) string {
	return "commits(last: 1) { nodes { commit { oid statusCheckRollup { state " + contexts + " } } } }"
}

func gitHubContexts(after, fields string) string {
	return fmt.Sprintf("contexts(first: 100%s) { nodes { %s } %s }", after, fields, pageInfo)
}

type gitHubCommit struct {
	OID               string
	StatusCheckRollup *struct {
		State    string
		Contexts page[gitHubRun]
	}
}

// gitHubRun is a check run, with a name, or a commit status, with a context.
type gitHubRun struct {
	DatabaseID                                   int64
	Name, Conclusion, Title, Summary, DetailsURL string
	CheckSuite                                   struct {
		ID          string
		App         struct{ Slug string }
		WorkflowRun *struct {
			Event    string
			Workflow struct{ ID, Name string }
		}
	}
	Annotations page[gitHubAnnotation]

	Context, State, Description, TargetURL string
}

type gitHubAnnotation struct {
	AnnotationLevel, Path, Message string
	Location                       struct{ Start struct{ Line int } }
}

func (r gitHubRun) name() string   { return cmp.Or(r.Name, r.Context) }
func (r gitHubRun) result() Checks { return gitHubChecks(cmp.Or(r.Conclusion, r.State)) }

func gitHubChecks(state string) Checks {
	switch state {
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		return Passing
	case "", "PENDING", "EXPECTED":
		return Pending
	}
	return Failing
}

// gitHubCheckID is the same for all the runs of one check.
type gitHubCheckID struct{ suite, workflow, event, name, context string }

// checkID tells two workflows' jobs of one name apart. Each run of a workflow has a suite of its own. Any other app has one suite.
func (r gitHubRun) checkID() gitHubCheckID {
	if run := r.CheckSuite.WorkflowRun; run != nil {
		return gitHubCheckID{workflow: cmp.Or(run.Workflow.ID, run.Workflow.Name), event: run.Event, name: r.Name}
	}
	return gitHubCheckID{suite: r.CheckSuite.ID, name: r.Name, context: r.Context}
}

// newestRuns drops the runs that a later run of the same check has replaced. It goes by id, since a queued run has no time.
func newestRuns(runs []gitHubRun) []gitHubRun {
	newest := map[gitHubCheckID]int64{}
	for _, run := range runs {
		newest[run.checkID()] = max(newest[run.checkID()], run.DatabaseID)
	}
	return slices.DeleteFunc(slices.Clone(runs), func(run gitHubRun) bool { return run.DatabaseID < newest[run.checkID()] })
}

// readAllChecks adds the later pages of runs to a commit's first page.
func (g gitHub) readAllChecks(ctx context.Context, number int, commit gitHubCommit, fields string) (denied bool, err error) {
	rollup := commit.StatusCheckRollup
	if rollup == nil {
		return false, nil
	}
	rollup.Contexts.Nodes, err = restOf(rollup.Contexts, func(after string) (page[gitHubRun], error) {
		found, deniedNow, err := askPull[gitHubPull](ctx, g, number, gitHubCommitWith(gitHubContexts(after, fields)))
		denied = denied || deniedNow
		if next := found.lastCommit(); next.OID == commit.OID && next.StatusCheckRollup != nil {
			return next.StatusCheckRollup.Contexts, err
		}
		// A push came between two pages, so the rest is not known.
		return page[gitHubRun]{Nodes: []gitHubRun{{Context: "those of a new push"}}}, err
	})
	return denied, err
}

func (g gitHub) FailedChecks(ctx context.Context, pull Pull) ([]FailedCheck, error) {
	found, denied, err := askPull[gitHubPull](ctx, g, pull.Number, gitHubCommitWith(gitHubContexts("", gitHubCheckReport)))
	commit := found.lastCommit()
	if err == nil && !denied {
		denied, err = g.readAllChecks(ctx, pull.Number, commit, gitHubCheckReport)
	}
	if denied {
		return nil, problem.New(problem.Failed, problem.Forge, "this login is not allowed to read the checks")
	}
	if err != nil || commit.StatusCheckRollup == nil {
		return nil, err
	}
	var failed []FailedCheck
	for _, run := range newestRuns(commit.StatusCheckRollup.Contexts.Nodes) {
		if run.result() == Failing {
			failed = append(failed, run.failure())
		}
	}
	return failed, nil
}

func (r gitHubRun) failure() FailedCheck {
	failed := FailedCheck{Name: r.name(), URL: cmp.Or(r.DetailsURL, r.TargetURL)}
	lines := []string{r.Title, r.Summary, r.Description}
	for _, note := range r.Annotations.Nodes {
		switch {
		case note.AnnotationLevel != "FAILURE":
		case note.Path == ".github": // Actions puts there what is about no file.
			lines = append(lines, note.Message)
		default:
			lines = append(lines, fmt.Sprintf("%s:%d: %s", note.Path, note.Location.Start.Line, note.Message))
			failed.Files = append(failed.Files, note.Path)
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	failed.Description = cmp.Or(strings.Join(lines, "\n"), strings.ToLower(cmp.Or(r.Conclusion, r.State)))
	if r.CheckSuite.App.Slug == "github-actions" || r.CheckSuite.WorkflowRun != nil {
		failed.job = fmt.Sprint(r.DatabaseID)
	}
	return failed
}

func (g gitHub) Log(ctx context.Context, _ Pull, check FailedCheck) (string, error) {
	if check.job == "" {
		return "", nil
	}
	// Without this flag gh refuses to print a log that has colours. An older gh has neither the flag nor the refusal.
	path := "repos/" + g.repo.Path + "/actions/jobs/" + check.job + "/logs"
	log, err := g.log(ctx, "--allow-escape-sequences", path)
	if err != nil && strings.Contains(err.Error(), "unknown flag") {
		log, err = g.log(ctx, path)
	}
	// What follows the last error is the job's cleanup.
	if at := strings.LastIndex(log, "##[error]"); at >= 0 {
		line, _, _ := strings.Cut(log[at:], "\n")
		log = log[:at] + line
	}
	return withoutTimestamps(log), err
}
