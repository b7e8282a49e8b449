//go:build clients && unix

// Package clients runs aw under the real programs of others, which talk only to
// stand-ins on loopback. "go tool mage clients" installs them and runs these tests.
package clients

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// awDir holds the aw that is tested.
var awDir string

func TestMain(m *testing.M) {
	if err := buildAW(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(awDir)
	m.Run()
}

func buildAW() (err error) {
	if installed() == "" {
		return errors.New("AW_TEST_CLIENTS is not set: run these tests with: go tool mage clients")
	}
	awDir, err = os.MkdirTemp("", "aw-clients-")
	if err != nil {
		return err
	}
	out, err := exec.Command("go", "build", "-o", awDir, "../../cmd/aw").CombinedOutput()
	if err != nil {
		return fmt.Errorf("build aw: %w\n%s", err, out)
	}
	return nil
}

// installed is the folder that the programs were installed in.
func installed() string { return os.Getenv("AW_TEST_CLIENTS") }

// npmPath returns a path in the folder of the npm packages.
func npmPath(rel string) string { return filepath.Join(installed(), "npm", "node_modules", rel) }
