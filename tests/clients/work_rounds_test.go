//go:build clients && unix

package clients

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/sys/text"
)

// worker is a client that aw work starts by its name.
type worker struct{ client }

// command configures the client as for any other test, and puts it on the PATH.
func (w worker) command(p *project, modelURL string) *exec.Cmd {
	direct := w.client.command(p, modelURL)
	launch := []string{direct.Path}
	switch w.name() {
	case "claude":
		launch = append(launch, direct.Args[1])
	case "gemini":
		launch = append(launch, "--model=gemini-2.5-pro")
	}
	bin := filepath.Join(p.home, "bin")
	program := filepath.Join(bin, w.name())
	p.write(program, "#!/bin/sh\nexec "+text.QuoteAll(launch)+" \"$@\"\n")
	must(p.t, os.Chmod(program, 0o755))

	spec := filepath.Join(p.home, "greet.md")
	p.write(spec, "---\nstatus: ready\n---\n# Greet the first visitor\n")
	cmd := exec.Command(filepath.Join(awDir, "aw"), "work", spec, "--parallel", "--merge", "--agent", w.name(), "--verify", "test -f second || { echo second is missing; exit 1; }")
	cmd.Env = append(direct.Env, "PATH="+strings.Join([]string{bin, awDir, os.Getenv("PATH")}, string(os.PathListSeparator)))
	return cmd
}

func TestWorkSendsAFailedVerifyToTheSameConversation(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude{}, codex{}, gemini{}} {
		t.Run(c.name(), func(t *testing.T) {
			t.Parallel()
			p := newProject(t) // It has no client's hooks.
			p.aw("worktree", "theirs", "--owner=bob", "--files=notes")
			mine := filepath.Join(p.root, "worktrees", "greet")
			talk := p.start(worker{c}, p.root)
			wantText(t, talk.opening, "Greet the first visitor")

			if heard := talk.call(c.create(filepath.Join(mine, "first"), "one\n")); strings.Contains(heard, "bwrap:") {
				t.Skip("this system does not let Codex make its sandbox:\n" + heard)
			}
			if c.name() == "claude" { // Only this client takes hooks for one run.
				wantText(t, talk.call(c.create(filepath.Join(mine, "notes"), "mine\n")), "bob")
			}
			talk.waiting.answer <- nil

			heard := talk.listen()
			wantText(t, heard, "second is missing")
			if strings.Contains(heard, "Greet the first visitor") {
				t.Errorf("the spec was sent again:\n%.3000s", heard)
			}
			history, err := json.Marshal(talk.waiting.history)
			must(t, err)
			wantText(t, string(history), "Greet the first visitor")
			talk.call(c.create(filepath.Join(mine, "second"), "two\n"))
			talk.finish()

			wantFile(t, filepath.Join(p.root, "first"), "one\n")
			wantFile(t, filepath.Join(p.root, "second"), "two\n")
			wantAbsent(t, filepath.Join(mine, "first"))
			var status api.Status
			must(t, json.Unmarshal([]byte(p.aw("status", "--json")), &status))
			if rounds := status.Tasks[0].Rounds; len(rounds) != 2 || rounds[1].Tokens == nil {
				t.Errorf("the rounds are %+v", rounds)
			}
		})
	}
}
