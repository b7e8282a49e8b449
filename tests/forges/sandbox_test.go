//go:build clients && unix

package forges

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
)

// sandbox is a folder, and an environment that has nothing of the user's but the PATH.
type sandbox struct {
	t    *testing.T
	root string
	env  []string
	// clone is the repository in which aw runs.
	clone string
	// paused, if set, keeps a stand-in from answering. The test holds it, except while aw runs.
	paused sync.Locker
}

func newSandbox(t *testing.T) *sandbox {
	root := filepath.Join(repotest.Folder(t), "home")
	repotest.Home(t, root)
	return &sandbox{t: t, root: root, clone: filepath.Join(root, "app"), env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + root, "AW_OWNER=me",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=Me", "GIT_AUTHOR_EMAIL=me@example.com", "GIT_COMMITTER_NAME=Me", "GIT_COMMITTER_EMAIL=me@example.com",
		"GH_TELEMETRY=false", "GLAB_SEND_TELEMETRY=false",
		"GOMAXPROCS=1", "GOGC=800", // These programs are short-lived, so this saves processor time.
	}}
}

func (s *sandbox) path(parts ...string) string { return filepath.Join(s.root, filepath.Join(parts...)) }

// setenv sets a variable for later commands.
func (s *sandbox) setenv(name, value string) { s.env = append(s.env, name+"="+value) }

func (s *sandbox) command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = s.env
	return cmd
}

// git returns git's output. A failure does not stop the test, since the stand-in's goroutines call it too.
func (s *sandbox) git(dir string, args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	cmd := s.command(dir, "git", args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Errorf("git %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// commit commits one file, and returns the commit.
func (s *sandbox) commit(dir, file, content string) string {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(dir, file), []byte(content+"\n"), 0o644); err != nil {
		s.t.Error(err)
	}
	s.git(dir, "add", file)
	s.git(dir, "commit", "-qm", "Write "+file)
	return s.git(dir, "rev-parse", "HEAD")
}
