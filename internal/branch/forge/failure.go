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

// needsLogin is gh's exit code when it has no login at all. Every other failure, and each of glab's, is 1.
const needsLogin = 4

// These causes show only in what the programs print.
var (
	loginRefused = text.Regexp(`HTTP 401|401 Unauthorized|Unauthenticated`)
	rateLimited  = text.Regexp(`HTTP 429|(?i:rate limit)`)
)

// refusal is how the forges explain a failure.
type refusal struct {
	Errors []struct{ Message string }
	// Message is a string or, on GitLab, also a list or an object.
	Message json.RawMessage
}

func readRefusal(answer []byte) refusal {
	var found refusal
	_ = json.Unmarshal(answer, &found) // Any other answer explains nothing.
	return found
}

// reasons returns the messages in the list of errors.
func (r refusal) reasons() []string {
	var messages []string
	for _, each := range r.Errors {
		messages = append(messages, each.Message)
	}
	return messages
}

// failure describes a run that has failed, by its stderr and by whatever else the forge's answer says.
func (c client) failure(err error, stderr string, answer []byte) error {
	if exit, exited := errors.AsType[*shell.Exit](err); exited && exit.Code == needsLogin && c.repo.Kind == GitHub {
		return c.notLoggedIn()
	}
	refused := readRefusal(answer)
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

// explain turns what was said of a failure into an error, with the way out if one is known.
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

// notFound hints at the login, since a forge denies that a private repository exists.
func (c client) notFound(what string) error {
	return problem.New(problem.Failed, problem.NotFound, "%s has no %s that this login can see", c.repo.Host, what).
		Hint(problem.Shell("check the login", c.program, "auth", "status", "--hostname", c.repo.Host))
}
