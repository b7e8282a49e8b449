// Package trust remembers which commands from a repository's configuration
// the user has allowed, outside the repository, where a clone cannot forge it.
package trust

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/record"
)

// allowance lists the commands that the user allows in one repository.
type allowance struct {
	Repository string   `json:"repository"`
	Hashes     []string `json:"hashes"`
}

var allowanceFormat = record.Format[allowance]{Version: 1, Mode: 0o600}

func hash(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }

func recordPath(common string) (string, error) {
	dir := os.Getenv("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		var err error
		if dir, err = os.UserConfigDir(); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir, "activework", "trusted", hash(common)[:32]+".json"), nil
}

// Setting is a configuration key and the command that it holds.
type Setting struct{ Key, Command string }

func (s Setting) hash() string { return hash(s.Key + "\x00" + s.Command) }

// Allow trusts exactly these settings in the repository whose git directory is common.
func Allow(common string, settings []Setting) error {
	path, err := recordPath(common)
	if err != nil {
		return err
	}
	trusted := allowance{Repository: common}
	for _, setting := range settings {
		trusted.Hashes = append(trusted.Hashes, setting.hash())
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return allowanceFormat.Save(path, trusted)
}

// Allowed reports whether the setting is trusted. An unreadable record trusts nothing.
func Allowed(common string, setting Setting) bool {
	path, err := recordPath(common)
	if err != nil {
		return false
	}
	trusted, _, _ := allowanceFormat.Load(path)
	return slices.Contains(trusted.Hashes, setting.hash())
}
