package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
)

// client runs gh or glab for one repository.
type client struct {
	program string
	repo    Repository
}

// quietEnv keeps both programs from prompting, colouring and looking for updates.
var quietEnv = []string{
	"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_FORCE_TTY=", "GH_DEBUG=",
	"GLAB_NO_PROMPT=1", "GLAB_CHECK_UPDATE=false", "NO_COLOR=1", "CLICOLOR_FORCE=0",
}

// api runs "gh api" or "glab api". It runs outside the repository, so it can change nothing there.
func (c client) api(ctx context.Context, input []byte, stdout io.Writer, args ...string) (stderr string, err error) {
	command := []string{c.program, "api"}
	env := quietEnv
	// Neither program takes a port or a subpath in --hostname. Both take them in their variable.
	switch {
	case c.repo.Port == "" && c.repo.Subpath == "":
		command = append(command, "--hostname", c.repo.Host)
	case c.repo.Kind == GitHub:
		env = append(slices.Clip(env), "GH_HOST="+c.repo.server())
	default:
		env = append(slices.Clip(env), "GITLAB_HOST="+c.repo.webAddress())
	}
	var complaints strings.Builder
	err = shell.Program{
		Args: append(command, args...), Dir: string(os.PathSeparator), Env: env,
		Stdin: bytes.NewReader(input), Stdout: stdout, Stderr: &complaints,
	}.Run(ctx)
	return complaints.String(), err
}

// response is what gh or glab has printed of the forge's answer.
type response struct {
	// status is 0 if the forge did not answer.
	status int
	header http.Header
	body   []byte
}

var (
	statusLine  = text.Regexp(`(?m)^HTTP/\S+ (\d{3})`)
	startOfJSON = text.Regexp(`(?m)^[{\[]`)
)

// readResponse parts the headers from the JSON. glab prints its warnings about deprecated variables among them.
func readResponse(output []byte) response {
	found := response{header: http.Header{}}
	if start := startOfJSON().FindIndex(output); start != nil {
		output, found.body = output[:start[0]], output[start[0]:]
	}
	if match := statusLine().FindSubmatch(output); match != nil {
		found.status, _ = strconv.Atoi(string(match[1]))
	}
	for line := range strings.Lines(string(output)) {
		if name, value, isHeader := strings.Cut(line, ":"); isHeader {
			found.header.Add(name, strings.TrimSpace(value))
		}
	}
	return found
}

// request makes one request to the forge's API. It returns the answer's JSON even with an error.
func (c client) request(ctx context.Context, method, path string, input []byte) ([]byte, error) {
	args := []string{"--include", "--method", method}
	if input != nil {
		args = append(args, "--header", "Content-Type: application/json", "--input", "-")
	}
	var stdout bytes.Buffer
	stderr, err := c.api(ctx, input, &stdout, append(args, path)...)
	answer := readResponse(stdout.Bytes())
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil || len(readErrorBody(answer.body).Errors) > 0: // GraphQL reports errors with the status 200.
		return answer.body, c.failure(err, stderr, answer)
	}
	return answer.body, nil
}

// send makes a request with a body. The body goes as JSON on stdin, so no text can be read as an option.
func send[Answer, Body any](ctx context.Context, c client, method, path string, body Body) (answer Answer, err error) {
	input, err := json.Marshal(body)
	if err != nil {
		return answer, err
	}
	out, err := c.request(ctx, method, path, input)
	if err != nil {
		return answer, err
	}
	return decode[Answer](c.program, out)
}

func get[Answer any](ctx context.Context, c client, path string) (answer Answer, err error) {
	out, err := c.request(ctx, "GET", path, nil)
	if err != nil {
		return answer, err
	}
	return decode[Answer](c.program, out)
}

func decode[Answer any](sender string, body []byte) (answer Answer, err error) {
	if err := json.Unmarshal(body, &answer); err != nil {
		return answer, problem.New(problem.Failed, problem.Forge, "cannot read what %s answered: %v", sender, err)
	}
	return answer, nil
}

// log returns the end of an answer that is plain text.
func (c client) log(ctx context.Context, args ...string) (string, error) {
	var end logEnd
	stderr, err := c.api(ctx, nil, &end, args...)
	if err != nil {
		return "", c.failure(err, stderr, response{})
	}
	return end.String(), nil
}
