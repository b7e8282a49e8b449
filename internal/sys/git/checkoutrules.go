package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
)

// checkoutSettings matches the settings that decide which files a checkout writes, and with which bytes.
const checkoutSettings = `^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|attributesfile|sparsecheckout|sparsecheckoutcone)|` +
	`index\.sparse|attr\.tree|filter\..*|lfs\.fetch(include|exclude))$`

// CheckoutRules returns a digest of everything, apart from the commit, that
// decides what a checkout with this git directory writes.
func (r *Repo) CheckoutRules(ctx context.Context, gitDir string) (string, error) {
	settings, err := r.InGitDir(gitDir).Config(ctx, checkoutSettings)
	if err != nil {
		return "", err
	}
	files := []string{filepath.Join(r.Common, "info", "attributes"), globalAttributes(settings)}
	if settings.Bool("core.sparsecheckout") {
		files = append(files, filepath.Join(gitDir, sparsePatterns))
	}
	rules := fmt.Appendf(nil, "%q %t", settings, disk.Exists(filepath.Join(r.Common, cryptKeys)))
	for _, path := range files {
		content, err := os.ReadFile(path)
		if err != nil && !disk.Absent(err) {
			return "", err
		}
		rules = fmt.Appendf(rules, " %q", content)
	}
	return fmt.Sprintf("%x", sha256.Sum256(rules)), nil
}

// globalAttributes returns the path of the user's own attributes file.
func globalAttributes(settings Settings) string {
	if path := settings.Get("core.attributesfile"); path != "" {
		return disk.Expand("", path)
	}
	if configHome := os.Getenv("XDG_CONFIG_HOME"); configHome != "" {
		return filepath.Join(configHome, "git", "attributes")
	}
	return disk.Expand("", "~/.config/git/attributes")
}
