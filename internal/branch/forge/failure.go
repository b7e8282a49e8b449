package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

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
)

// errorBody is the JSON with which a forge explains a failure.
type errorBody struct {
	Errors []struct{ Message string }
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

// failure returns the error for a failed gh or glab. It joins stderr with any further reasons in the answer.
func (c client) failure(err error, stderr string, answer []byte) error {
	if exit, exited := errors.AsType[*shell.Exit](err); exited && exit.Code == needsLogin && c.repo.Kind == GitHub {
		return c.notLoggedIn()
	}
	refused := readErrorBody(answer)
	said := stderr
	for _, reason := range append(refused.reasons(), strings.Trim(string(refused.Message), `[]"`)) {
		if !strings.Contains(said, reason) {
			said += " " + reason
		}
	}
	said = strings.Join(strings.Fields(said), " ")
	said = strings.TrimPrefix(said, c.program+": ")
	return c.explain(cmp.Or(said, err.Error()))
}

// explain turns a failure's message into an error, and adds the fix if it knows one.
func (c client) explain(said string) error {
	switch {
	case loginRefused().MatchString(said):
		return c.notLoggedIn()
	case rateLimited().MatchString(said):
		return problem.New(problem.Failed, problem.Forge, "the rate limit of %s has been reached: %.500s", c.repo.Host, said).
			Detail(problem.FixLabel, "try again later")
	}
	return problem.New(problem.Failed, problem.Forge, "%s failed: %.500s", c.program, said)
}

func (c client) notLoggedIn() error {
	return problem.New(problem.Failed, problem.Forge, "%s is not logged in to %s, or its login has expired", c.program, c.repo.Host).
		Hint(problem.Shell("log in", c.program, "auth", "login", "--hostname", c.repo.Host))
}

// notFound suggests checking the login, because a forge says "not found" for a private repository too.
func (c client) notFound(what string) error {
	return problem.New(problem.Failed, problem.NotFound, "%s has no %s that this login can see", c.repo.Host, what).
		Hint(problem.Shell("check the login", c.program, "auth", "status", "--hostname", c.repo.Host))
}
