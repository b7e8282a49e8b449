// Package mcp serves activework's commands to coding agents, as tools of the
// Model Context Protocol. No tool can force anything.
//
// Start at addTools in tools.go, which lists the tools. server.open finds the calling agent and its folder.
package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"time"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const instructions = `activework keeps agents that share a repository out of each other's way.
Call status to see who is doing what, then worktree to get a folder of your own, and work only there.
A refusal means that someone else has that work, or that something is unsaved: read the reason and its hint.`

// maxMessage bounds one request. No tool takes more than a few names and paths.
const maxMessage = 4 << 20

// Serve answers requests until the client closes the connection, or ctx ends.
func Serve(ctx context.Context, opts cli.Server) error {
	s := &server{Server: opts}
	s.sdk = sdk.NewServer(&sdk.Implementation{Name: agent.ServerName, Version: opts.Version}, &sdk.ServerOptions{Instructions: instructions})
	s.addTools()

	if session, err := app.Open(ctx, opts.Options); err == nil { // Otherwise each call says what is wrong.
		s.root = session.Root()
	}
	if err := os.Chdir(string(os.PathSeparator)); err != nil { // The server must not keep a worktree in use.
		return fmt.Errorf("leave the starting folder: %w", err)
	}

	err := s.sdk.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(opts.Stdin), Writer: keptOpen{opts.Stdout}, MaxLineLength: maxMessage})
	if err != nil && ctx.Err() == nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("cannot go on with what the MCP client sent: %w", err)
	}
	return nil // A signal is how some clients stop their servers.
}

// keptOpen is an output whose Close does nothing.
type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

type server struct {
	cli.Server
	sdk *sdk.Server
	// root is the main checkout, or "" if the server was started in no repository.
	root string
}

// call is one use of a tool.
type call struct {
	*app.Session
	// folderIsGone is set if the agent's folder is gone, and the call runs in the main checkout instead.
	folderIsGone bool
}

// requireNameIfGone refuses to guess a name when the agent's folder is gone.
func (c call) requireNameIfGone(name string) error {
	if name == "" && c.folderIsGone {
		return problem.New(problem.Usage, problem.Ambiguous, "the worktree that you were in is gone: give a name")
	}
	return nil
}

// callerOf returns who makes a call. One process of Codex may run many agents, so Codex names the session in each call.
func (s *server) callerOf(req *sdk.CallToolRequest) app.Server {
	caller := s.Client
	id, _ := req.Params.Meta["sessionId"].(string)
	_, fromCodex := req.Params.Meta["x-codex-turn-metadata"]
	if id == "" || !fromCodex {
		return caller
	}
	caller.Session = agent.Codex.OwnerFor(id)
	caller.Owner = cmp.Or(s.Options.ExplicitOwner, caller.Session)
	return caller
}

// open finds the repository, from where the agent is now.
func (s *server) open(ctx context.Context, req *sdk.CallToolRequest, log workspace.Log) (call, error) {
	openAt := func(dir string) (*app.Session, string, error) {
		opts := s.Options
		opts.Dir = dir
		opts.Log = log
		opts.Front = api.Front{}
		session, err := app.Open(ctx, opts)
		if err != nil {
			return nil, "", err
		}
		session, lastSeen := session.ForServer(s.callerOf(req))
		return session, lastSeen, nil
	}

	session, lastSeen, err := openAt(s.Options.Dir)
	folderIsGone := err != nil && s.root != ""
	if folderIsGone {
		session, lastSeen, err = openAt(s.root)
	}
	if lastSeen == "" {
		lastSeen = firstRoot(ctx, req.Session)
	}
	if lastSeen != "" && lastSeen != s.Options.Dir {
		there, _, thereErr := openAt(lastSeen)
		if thereErr == nil {
			return call{Session: there}, nil
		}
		folderIsGone = folderIsGone || !disk.Exists(lastSeen)
	}
	return call{Session: session, folderIsGone: folderIsGone}, err
}

// rootsPatience is how long a client has to say where it is.
const rootsPatience = 2 * time.Second

// firstRoot returns the folder that the client says it works in, or "".
//
//nolint:staticcheck // Roots are deprecated, and are all that a client without our hooks has.
func firstRoot(ctx context.Context, client *sdk.ServerSession) string {
	if params := client.InitializeParams(); params == nil || params.Capabilities == nil || params.Capabilities.RootsV2 == nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, rootsPatience)
	defer cancel()
	listed, err := client.ListRoots(ctx, nil)
	if err != nil || len(listed.Roots) == 0 {
		return ""
	}
	address, err := url.Parse(listed.Roots[0].URI)
	if err != nil || address.Scheme != "file" {
		return ""
	}
	return address.Path
}

// addTool adds a tool whose answer is the command's JSON. A failure is a tool error, with the same JSON.
func addTool[In, T any, Out interface {
	*T
	api.Answer
}](s *server, tool sdk.Tool, do func(context.Context, call, In) (Out, error)) {
	sdk.AddTool(s.sdk, &tool, func(ctx context.Context, req *sdk.CallToolRequest, in In) (*sdk.CallToolResult, any, error) {
		log := new(callLog)
		var answer api.Answer = new(api.Failure)
		opened, err := s.open(ctx, req, log)
		if err == nil {
			err = refuseEmptyName(req)
		}
		if err == nil {
			var out Out
			if out, err = do(ctx, opened, in); out != nil {
				answer = out
			}
		}
		result, err := toolResult(answer, err, log)
		return result, nil, err
	})
}

// refuseEmptyName refuses a name of "", which would otherwise mean the caller's own worktree.
func refuseEmptyName(req *sdk.CallToolRequest) error {
	var args struct{ Name *string }
	_ = json.Unmarshal(req.Params.Arguments, &args) // The SDK has checked them, and there may be none.
	if args.Name != nil && *args.Name == "" {
		return problem.New(problem.Usage, problem.BadUsage, "the name is empty: give one, or leave the argument out")
	}
	return nil
}

func toolResult(answer api.Answer, failure error, log *callLog) (*sdk.CallToolResult, error) {
	if failure != nil {
		answer.SetError(api.Front{}.Error(failure))
		for _, detail := range problem.From(failure).Details {
			log.Info(detail.Label + ": " + detail.Text)
		}
	}
	var encoded bytes.Buffer
	if err := api.Encode(&encoded, answer); err != nil {
		return nil, err
	}
	result := &sdk.CallToolResult{
		IsError:           failure != nil,
		StructuredContent: json.RawMessage(encoded.Bytes()),
		Content:           []sdk.Content{&sdk.TextContent{Text: encoded.String()}},
	}
	if remarks := log.String(); remarks != "" {
		result.Content = append(result.Content, &sdk.TextContent{Text: remarks})
	}
	return result, nil
}
