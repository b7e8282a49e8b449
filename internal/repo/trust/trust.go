// Package trust remembers which commands from a repository's configuration
// the user has allowed in one clone. The record is kept outside the repository,
// where a clone cannot forge it.
//
// Start reading at Allow and Allowed.
package trust

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/sys/record"
)

// Setting is a configuration key and the command that it holds.
type Setting struct{ Key, Command string }

func (s Setting) hash() string { return hash(s.Key + "\x00" + s.Command) }

func hash(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }

// allowance lists the commands that the user allows in one clone.
type allowance struct {
	// Repository is the path of its common git directory.
	Repository string `json:"repository"`
	// Clone is the id of the clone that was at that path.
	Clone string `json:"clone"`
	// Hashes holds the hash of each allowed Setting.
	Hashes []string `json:"hashes"`
}

var allowanceFormat = record.Format[allowance]{Version: 1, Mode: 0o600}

// Allow trusts exactly these settings in the clone whose git directory is
// commonDir. It does not overwrite a record from a newer release.
func Allow(commonDir string, settings []Setting) error {
	path, err := recordPath(commonDir)
	if err != nil {
		return err
	}
	var hashes []string
	for _, setting := range settings {
		hashes = append(hashes, setting.hash())
	}
	turn, err := lockClone(commonDir)
	if err != nil {
		return err
	}
	defer turn.End()
	return save(path, commonDir, hashes)
}

// save writes the record at path for the clone at commonDir. The caller has called lockClone.
func save(path, commonDir string, hashes []string) error {
	id, err := ensureCloneID(commonDir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("create the folder for trust records: %w", err)
	}
	return allowanceFormat.Save(path, allowance{Repository: commonDir, Clone: id, Hashes: hashes})
}

// Allowed reports whether the setting is trusted. An unreadable record trusts
// nothing. It works in a git directory that is read-only.
func Allowed(commonDir string, setting Setting) bool {
	path, err := recordPath(commonDir)
	if err != nil {
		return false
	}
	trusted, _, err := allowanceFormat.Load(path)
	if err != nil || !slices.Contains(trusted.Hashes, setting.hash()) {
		return false
	}
	if trusted.Clone == "" {
		return adoptOldRecord(path, commonDir)
	}
	id, err := cloneID(commonDir)
	return err == nil && id == trusted.Clone
}

// recordPath returns the file that holds a repository's allowance.
// The file is named after the clone's path, so a clone that was moved must be trusted again.
func recordPath(commonDir string) (string, error) {
	dir, err := userConfigDir()
	if err != nil {
		return "", fmt.Errorf("find the folder for trust records: %w", err)
	}
	name := hash(commonDir)[:32] + ".json"
	return filepath.Join(dir, "activework", "trusted", name), nil
}

// userConfigDir is os.UserConfigDir, but honours XDG_CONFIG_HOME on every system.
func userConfigDir() (string, error) {
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	return os.UserConfigDir()
}
