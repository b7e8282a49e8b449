//go:build clients && unix

package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sshStandIn notes its variables, and runs the remote's command here if it has the agent.
const sshStandIn = `#!/bin/sh
env > "$0.env"
[ -n "$SSH_AUTH_SOCK" ] || { echo 'Permission denied' >&2; exit 255; }
for last; do :; done
exec sh -c "$last"
`

func TestTheServerHasTheVariablesThatAPushNeeds(t *testing.T) {
	t.Parallel()
	for _, c := range []client{codex{sandbox: "danger-full-access"}, gemini{}} {
		t.Run(c.name(), func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "--"+c.name(), "--mcp")
			ssh, remote := filepath.Join(p.home, "ssh"), filepath.Join(p.home, "remote.git")
			must(t, os.WriteFile(ssh, []byte(sshStandIn), 0o755))
			set := []string{
				"SSH_AUTH_SOCK=" + filepath.Join(p.home, "agent"), "GIT_SSH_COMMAND=" + ssh,
				"GH_TOKEN=ghp_" + strings.Repeat("x", 36), "GITLAB_TOKEN=dummy", "GH_CONFIG_DIR=" + p.home,
			}
			p.env = append(p.env, set...)
			p.run("git", "clone", "--bare", ".", remote)
			p.run("git", "remote", "add", "origin", "host.test:"+remote)
			p.run("git", "push", "--set-upstream", "origin", "main")
			mine := p.freeWorktree()
			p.run("git", "-C", mine, "commit", "--allow-empty", "-m", "Work")
			must(t, os.Remove(ssh+".env"))

			talk := p.start(c, mine)
			talk.call(c.server("pr", "mine"))
			talk.finish()

			p.run("git", "-C", remote, "rev-parse", "--verify", "mine")
			seen, err := os.ReadFile(ssh + ".env")
			must(t, err)
			wantText(t, string(seen), set...)
			for _, unset := range []string{"GITHUB_TOKEN=", "GIT_AUTHOR_NAME=", "GIT_SSL_CERT="} {
				if strings.Contains(string(seen), unset) {
					t.Errorf("the server has %s, which the user has not set", unset)
				}
			}
		})
	}
}
