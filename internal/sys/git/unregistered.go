package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
)

// The files in a checkout's own git directory that "git worktree add" passes on to a new one.
const (
	sparsePatterns = "info/sparse-checkout"
	worktreeConfig = "config.worktree"
)

// AddUnregistered does what Register does, but with an admin directory outside
// the registry. Git works in the folder as in any detached worktree, and lists it nowhere.
func (r *Repo) AddUnregistered(ctx context.Context, admin, path, commit string) error {
	if err := r.ResetRefStorage(admin, commit); err != nil {
		return err
	}
	if err := r.Rehome(admin, admin); err != nil {
		return err
	}
	if err := r.inheritSettings(ctx, admin); err != nil {
		return fmt.Errorf("copy the main checkout's settings: %w", err)
	}
	if err := r.CopyKeys(admin); err != nil {
		return fmt.Errorf("copy git-crypt's keys: %w", err)
	}
	if err := writeFiles(path, []file{{".git", "gitdir: " + admin + "\n"}}); err != nil {
		return err
	}
	if !r.Reftable() {
		return nil
	}
	return r.Admin(admin).WithoutHooks().write(ctx, "update-ref", "--no-deref", "HEAD", commit)
}

func (r *Repo) inheritSettings(ctx context.Context, admin string) error {
	for _, name := range []string{sparsePatterns, worktreeConfig} {
		content, err := os.ReadFile(filepath.Join(r.Common, name))
		if disk.Absent(err) {
			continue
		}
		if err != nil {
			return err
		}
		if err := writeFiles(admin, []file{{name, string(content)}}); err != nil {
			return err
		}
	}
	config := filepath.Join(admin, worktreeConfig)
	if !disk.Exists(config) {
		return nil
	}
	onlyTheMainCheckouts, err := r.config(ctx, "--file", config, "--get-regexp", `^core\.(bare|worktree)$`)
	if err != nil {
		return err
	}
	for _, setting := range onlyTheMainCheckouts {
		if err := r.write(ctx, "config", "--file", config, "--unset-all", setting.Key); err != nil {
			return err
		}
	}
	return nil
}

// checkoutSettings matches the settings that decide which files a checkout writes, and with which bytes.
const checkoutSettings = `^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|attributesfile|sparsecheckout|sparsecheckoutcone)|` +
	`index\.sparse|attr\.tree|filter\..*|lfs\.fetch(include|exclude))$`

// CheckoutRules returns a digest of everything, apart from the commit, that
// decides what a checkout with this git directory writes.
func (r *Repo) CheckoutRules(ctx context.Context, gitDir string) (string, error) {
	settings, err := r.Admin(gitDir).Config(ctx, checkoutSettings)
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

// SwitchFiles takes the index and the files from one commit to another, and
// leaves HEAD alone. It fails rather than overwrite an edit.
func (g Git) SwitchFiles(ctx context.Context, from, to string) error {
	return g.write(ctx, "read-tree", "-m", "-u", "--no-recurse-submodules", from, to)
}

// WithoutMonitor returns a Git that starts no daemon to watch its work tree.
func (g Git) WithoutMonitor() Git { return g.configured("core.fsmonitor=false") }

// MoveIndex moves an index to another git directory, after the shared parts that it may have.
func MoveIndex(from, to string) error {
	names, err := disk.List(from)
	if err != nil {
		return err
	}
	shared := slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "sharedindex.") })
	for _, name := range append(shared, "index") {
		if err := disk.Move(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}
