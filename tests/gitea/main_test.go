//go:build clients && unix

// Package gitea shares claims through a real Gitea, which must be on the PATH.
// It runs on loopback, in a temporary folder. "go tool mage clients" installs it and runs these tests.
package gitea

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/dev/giteatest"
)

const (
	writer   = giteatest.Writer
	reader   = giteatest.Reader
	password = giteatest.Password
)

var (
	// awPath is the aw that is tested.
	awPath string
	// gitea serves every test. Each has a repository of its own there.
	gitea *giteatest.Server
)

func TestMain(m *testing.M) {
	if err := runWithServer(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runWithServer(m *testing.M) error {
	root, err := os.MkdirTemp("", "aw-gitea-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)

	awPath = filepath.Join(root, "aw")
	out, err := exec.Command("go", "build", "-o", awPath, "../../cmd/aw").CombinedOutput()
	if err != nil {
		return fmt.Errorf("build aw: %w\n%s", err, out)
	}

	gitea, err = giteatest.New(filepath.Join(root, "server"))
	if err != nil {
		return err
	}
	if err := gitea.Start(); err != nil {
		return err
	}
	defer gitea.Stop()

	if m.Run() != 0 {
		return fmt.Errorf("the log of Gitea:\n%s", gitea.Log())
	}
	return nil
}
