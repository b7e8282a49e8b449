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
)

var (
	// awPath is the aw that is tested.
	awPath string
	// gitea serves every test. Each has a repository of its own there.
	gitea *server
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

	gitea, err = newServer(filepath.Join(root, "server"))
	if err != nil {
		return err
	}
	if err := gitea.start(); err != nil {
		return err
	}
	defer gitea.stop()

	if m.Run() != 0 {
		return fmt.Errorf("the log of Gitea:\n%s", gitea.log())
	}
	return nil
}
