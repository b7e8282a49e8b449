package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
)

// needsLogin is gh's exit code when it has no login at all. For other failures gh exits with
// 1, as glab always does.
const needsLogin = 4

// These causes show only in what the programs print.
var (
	loginRefused = text.Regexp(`HTTP 401|401 Unauthorized|Unauthenticated`)
	rateLimited  = text.Regexp(`HTTP 429|(?i:rate limit)`)
	// outage is a server in trouble, or a connection that has failed. Git's words for those are among them.
	outage = text.Regexp(`(HTTP|returned error:) 5\d\d|\bEOF\b|(?i:timeout|timed out|something went wrong|error connecting|connection (refused|reset)|no such host|(failed to|couldn't) connect|could not resolve host|network is unreachable|bad gateway|service unavailable)`)
)

// errorBody is the JSON with which a forge explains a failure.
type errorBody struct {
	Errors []struct {
		Message, Type string
		// Path leads to the field of a GraphQL query that has failed. It has names and indexes.
		Path json.RawMessage
	}
	// Message is a string or, on GitLab, also a list or an object.
	Message json.RawMessage
}

func readErrorBody(answer []byte) errorBody {
	var found errorBody
	_ = json.Unmarshal(answer, &found) // Any other answer explains nothing.
	return found
}

// reasons returns the messages in the list of errors.
func (r errorBody) reasons() []string {
	var messages []string
	for _, each := range r.Errors {
		messages = append(messages, each.Message)
	}
	return messages
}

// These are among the errors of Forge.Merge.
var (
	// ErrStillChecking means that the forge is not ready yet, and will be in a moment.
	ErrStillChecking = errors.New("the forge is still checking it")
	// ErrNeedsSync means that the branch must take in its base first.
	ErrNeedsSync = errors.New("it is behind its base")
)

// failedRequest is a request that the forge has refused, or not answered.
type failedRequest struct {
	error
	// status is the HTTP status, or 0.
	status int
	// mayPass is set if a later request may succeed. It should not come before retryAt.
	mayPass bool
	retryAt time.Time
}

func (f *failedRequest) Unwrap() error { return f.error }

// MayPass reports whether a failure may pass by itself, as a 502, a timeout or a rate limit does.
// RetryAt is when a rate limit ends, and otherwise the zero time.
func MayPass(err error) (retryAt time.Time, mayPass bool) {
	if failed, ok := errors.AsType[*failedRequest](err); ok {
		return failed.retryAt, failed.mayPass
	}
	if failed, ok := errors.AsType[*git.Error](err); ok && outage().MatchString(failed.Stderr) {
		return time.Time{}, true
	}
	return time.Time{}, problem.Is(err, problem.Network)
}

// hasStatus reports whether the forge has refused a request with this HTTP status, and not for a rate limit.
func hasStatus(err error, status int) bool {
	failed, ok := errors.AsType[*failedRequest](err)
	return ok && !failed.mayPass && failed.status == status
}

// isDenied reports whether the forge has said that something is forbidden, or is not there.
func isDenied(err error) bool {
	return hasStatus(err, http.StatusForbidden) || hasStatus(err, http.StatusNotFound)
}

// failure returns the error for a failed gh or glab. It joins stderr with any further reasons in the answer.
func (c client) failure(err error, stderr string, answer response) error {
	if exit, exited := errors.AsType[*shell.Exit](err); exited && exit.Code == needsLogin && c.repo.Kind == GitHub {
		return c.notLoggedIn()
	}
	refused := readErrorBody(answer.body)
	said := stderr
	for _, reason := range append(refused.reasons(), strings.Trim(string(refused.Message), `[]"`)) {
		if !strings.Contains(said, reason) {
			said += " " + reason
		}
	}
	said = strings.Join(strings.Fields(said), " ")
	said = strings.TrimPrefix(said, c.program+": ")
	if said == "" && err != nil {
		said = err.Error()
	}
	if loginRefused().MatchString(said) {
		return c.notLoggedIn()
	}
	return explain(c.repo, c.program, said, answer)
}

// explain turns what a program or a server has said into an error, and adds the fix if it knows one.
func explain(repo Repository, sender, said string, answer response) error {
	failed := &failedRequest{status: answer.status}
	mayBeLimit := answer.status < http.StatusBadRequest || answer.status == http.StatusForbidden
	if answer.status == http.StatusTooManyRequests || mayBeLimit && rateLimited().MatchString(said) {
		failed.mayPass = true
		failed.retryAt = resetTime(answer.header, time.Now())
		failed.error = problem.New(problem.Failed, problem.Forge, "the rate limit of %s has been reached: %.500s", repo.Host, said).
			Detail(problem.FixLabel, "try again later, after "+failed.retryAt.Local().Format(time.TimeOnly))
		return failed
	}
	// The reason for a 4xx may quote any text, such as the name of a check.
	failed.mayPass = answer.status >= http.StatusInternalServerError || answer.status < http.StatusBadRequest && outage().MatchString(said)
	if answer.header.Get("Retry-After") != "" {
		failed.retryAt = resetTime(answer.header, time.Now())
	}
	failed.error = problem.New(problem.Failed, problem.Forge, "%s failed: %.500s", sender, said)
	return failed
}

// resetTime returns when a rate limit ends. If the headers do not say, it allows the minute that GitHub asks for.
func resetTime(header http.Header, now time.Time) time.Time {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return date
	}
	for _, prefix := range []string{"X-Ratelimit-", "Ratelimit-"} {
		// While requests remain, the reset time is that of another limit than the one that was reached.
		reset, err := strconv.ParseInt(header.Get(prefix+"Reset"), 10, 64)
		if err == nil && cmp.Or(header.Get(prefix+"Remaining"), "0") == "0" {
			return time.Unix(reset, 0)
		}
	}
	return now.Add(time.Minute)
}

func (c client) notLoggedIn() error {
	return problem.New(problem.Failed, problem.Forge, "%s is not logged in to %s, or its login has expired", c.program, c.repo.Host).
		Hint(problem.Shell("log in", c.program, "auth", "login", "--hostname", c.repo.server()))
}

// notFound suggests checking the login, because a forge says "not found" for a private repository too.
func (c client) notFound(what string) error {
	return problem.New(problem.Failed, problem.NotFound, "%s has no %s that this login can see", c.repo.Host, what).
		Hint(problem.Shell("check the login", c.program, "auth", "status", "--hostname", c.repo.server()))
}
