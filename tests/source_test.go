//go:build unix

package tests

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
)

// shareBuildCache is a flag for the go command. It keeps a folder's path out of
// the build, so that the copies of the source are compiled once between them.
const shareBuildCache = "-trimpath"

// copySource makes dir a repository with this one's files, as a clone would have them.
func copySource(dir string, env []string) error {
	const script = `mkdir "$0"
		cp -R .ci .gitignore README.md LICENSE cmd docs examples go.mod go.sum internal magefile*.go scripts tasks "$0"
		sed '/^claims:/,$d' active-work.yaml > "$0/active-work.yaml"
		cd "$0"
		echo 'claims: []' >> active-work.yaml
		git init -q
		git add .
		git commit -qm Source`
	cmd := exec.Command("sh", "-ec", script, dir)
	cmd.Dir = module
	cmd.Env = env
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("copy the source: %w: %s", err, out)
	}
	return nil
}

// useSource moves the sandbox into a copy of this repository's source.
func (s *sandbox) useSource() {
	s.t.Helper()
	s.repo = filepath.Join(s.work, "source")
	if err := copySource(s.repo, s.env); err != nil {
		s.t.Fatalf("%v", err)
	}
	flags := s.run(`echo "$GOFLAGS"`)
	s.env = append(s.env, "GOFLAGS="+strings.TrimSpace(flags+" "+shareBuildCache))
}

// compiledMagefile compiles this repository's magefile, once for all the tests
// that ask, and returns the program.
var compiledMagefile = sync.OnceValues(func() (string, error) {
	// The folder that holds aw is deleted when the last test has ended.
	aw, err := exec.LookPath("aw")
	if err != nil {
		return "", err
	}
	work := filepath.Join(filepath.Dir(aw), "compiled")
	env, stop, err := prepare(work)
	if err != nil {
		return "", err
	}
	defer func() { _ = stop() }()

	source := filepath.Join(work, "source")
	if err := copySource(source, env); err != nil {
		return "", err
	}
	program := filepath.Join(work, "mage")
	cmd := exec.Command("sh", "-ec", `GOFLAGS="$GOFLAGS $0" go tool mage -compile "$1"`, shareBuildCache, program)
	cmd.Dir = source
	cmd.Env = env
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("compile the magefile: %w: %s", err, out)
	}
	return program, nil
})
