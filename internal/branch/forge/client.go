package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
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

// run returns the program's output. It runs outside the repository, so it can change nothing there.
func (c client) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	err := shell.Program{
		Args: append([]string{c.program}, args...), Dir: string(os.PathSeparator), Env: quietEnv,
		Stdin: bytes.NewReader(input), Stdout: &stdout, Stderr: &stderr,
	}.Run(ctx)
	answer := withoutNotices(stdout.Bytes())
	if err == nil {
		return answer, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, c.failure(err, stderr.String(), answer)
}

var startOfJSON = text.Regexp(`(?m)^[{\[]`)

// withoutNotices drops the lines before the JSON. glab prints its warnings about deprecated variables there.
func withoutNotices(output []byte) []byte {
	if start := startOfJSON().FindIndex(output); start != nil {
		return output[start[0]:]
	}
	return output
}

// send makes one request to the forge's API. The body goes as JSON on stdin, so no text can be read as an option.
func send[Answer, Body any](ctx context.Context, c client, method, path string, body Body) (Answer, error) {
	var answer Answer
	input, err := json.Marshal(body)
	if err != nil {
		return answer, err
	}
	out, err := c.run(ctx, input, "api", "--hostname", c.repo.Host, "--method", method, "--header", "Content-Type: application/json", "--input", "-", path)
	if err != nil {
		return answer, err
	}
	if reasons := readErrorBody(out).reasons(); len(reasons) > 0 { // GraphQL reports errors with the status 200.
		return answer, c.explain(strings.Join(reasons, "; "))
	}
	if err := json.Unmarshal(out, &answer); err != nil {
		return answer, problem.New(problem.Failed, problem.Forge, "cannot read what %s answered: %v", c.program, err)
	}
	return answer, nil
}

type graphQLRequest struct {
	Query string `json:"query"`
}

// ask runs a GraphQL query, and returns its data.
func ask[Data any](ctx context.Context, c client, query string) (Data, error) {
	answer, err := send[struct{ Data Data }](ctx, c, "POST", "graphql", graphQLRequest{query})
	return answer.Data, err
}

// quoted returns text as a GraphQL string, whose escapes are JSON's.
func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

// page is one page of a GraphQL list.
type page[Node any] struct {
	Nodes    []Node
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

const pageInfo = "pageInfo { hasNextPage endCursor }"

// allPages collects every page of a list. It calls get with the GraphQL argument that selects the next page.
func allPages[Node any](get func(after string) (page[Node], error)) ([]Node, error) {
	var all []Node
	for after := ""; ; {
		next, err := get(after)
		all = append(all, next.Nodes...)
		if err != nil || !next.PageInfo.HasNextPage {
			return all, err
		}
		after = ", after: " + quoted(next.PageInfo.EndCursor)
	}
}

// pullsOf converts a forge's pull requests. It sorts them newest first, and drops duplicates.
func pullsOf[Node interface{ pull(Repository) Pull }](repo Repository, nodes []Node) []Pull {
	pulls := make([]Pull, len(nodes))
	for i, node := range nodes {
		pulls[i] = node.pull(repo)
	}
	slices.SortFunc(pulls, func(a, b Pull) int { return cmp.Compare(b.Number, a.Number) })
	return slices.CompactFunc(pulls, func(a, b Pull) bool { return a.Number == b.Number })
}
