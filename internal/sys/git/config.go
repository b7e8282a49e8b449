package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/disk"
)

// Setting is one entry of git's configuration.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Settings are entries in the order git read them.
type Settings []Setting

// Get returns the value in force for key, or "".
func (s Settings) Get(key string) string {
	for _, setting := range slices.Backward(s) {
		if setting.Key == key {
			return setting.Value
		}
	}
	return ""
}

// Bool reports whether key is set to one of git's spellings of true.
func (s Settings) Bool(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(s.Get(key)))
}

// Config returns the settings whose keys match a regular expression.
func (g Git) Config(ctx context.Context, pattern string) (Settings, error) {
	if g.allSettings == nil {
		return g.config(ctx, "--get-regexp", pattern)
	}
	all, _, err := g.allSettings.read(ctx, g)
	if err != nil {
		return nil, err
	}
	return all.matching(pattern)
}

func (g Git) config(ctx context.Context, args ...string) (Settings, error) {
	out, err := g.read(ctx, append([]string{"config", "-z"}, args...)...)
	if err != nil && !saidNo(err) {
		return nil, err
	}
	var settings Settings
	for _, record := range records(out, "\x00") {
		settings = append(settings, parseSetting(record))
	}
	return settings, nil
}

// parseSetting reads one entry of git config -z. A key without a value means true.
func parseSetting(record string) Setting {
	key, value, hasValue := strings.Cut(record, "\n")
	if !hasValue {
		value = "true"
	}
	return Setting{key, value}
}

// BranchConfig returns the repository's branch.NAME.* settings for each branch. The caller must not change them.
// The keys have no prefix: branch.main.remote becomes "remote".
func (r *Repo) BranchConfig(ctx context.Context) (map[string]Settings, error) {
	_, byBranch, err := cmp.Or(r.allSettings, newSettingsCache(r.Common)).read(ctx, r.Git)
	return byBranch, err
}

// SetBranchConfig gives a branch settings in the form that BranchConfig returns.
func (r *Repo) SetBranchConfig(ctx context.Context, branch string, settings Settings) error {
	for _, setting := range settings {
		if err := r.changeConfig(ctx, "--replace-all", "--", "branch."+branch+"."+setting.Key, setting.Value); err != nil {
			return err
		}
	}
	return nil
}

// UnsetBranchConfig removes one of a branch's settings. It fails if the branch has no such setting.
func (r *Repo) UnsetBranchConfig(ctx context.Context, branch, key string) error {
	return r.changeConfig(ctx, "--unset-all", "--", "branch."+branch+"."+key)
}

// changeConfig changes the repository's own file. Git fails at once if another command is writing that file, so
// this tries again for up to a second.
func (r *Repo) changeConfig(ctx context.Context, args ...string) error {
	const fileIsLocked = 255
	for tries := 1; ; tries++ {
		err := r.write(ctx, append([]string{"config", "--local"}, args...)...)
		failure, isGits := errors.AsType[*Error](err)
		if !isGits || failure.Code != fileIsLocked || tries == 20 {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// DropBranchConfig removes a branch's settings. It fails if the branch has none.
func (r *Repo) DropBranchConfig(ctx context.Context, branch string) error {
	return r.changeConfig(ctx, "--remove-section", "branch."+branch)
}

// SetWorkTree points a submodule's repository at its files.
func (g Git) SetWorkTree(ctx context.Context, configFile, workTree string) error {
	return g.write(ctx, "config", "--file", configFile, "--", "core.worktree", workTree)
}

// SubmodulePaths lists the paths that a commit's .gitmodules declares.
func (g Git) SubmodulePaths(ctx context.Context, commit string) ([]string, error) {
	settings, err := g.config(ctx, "--blob="+commit+":.gitmodules", "--get-regexp", `^submodule\..+\.path$`)
	var paths []string
	for _, setting := range settings {
		paths = append(paths, setting.Value)
	}
	return paths, err
}

// ReplaceInConfig replaces some text in every value of the repository's own settings.
func (r *Repo) ReplaceInConfig(ctx context.Context, old, replacement string) error {
	settings, err := r.config(ctx, "--local", "--list")
	for _, setting := range settings {
		if strings.Contains(setting.Value, old) {
			value := strings.ReplaceAll(setting.Value, old, replacement)
			err = errors.Join(err, r.write(ctx, "config", "--local", "--replace-all", "--fixed-value", "--", setting.Key, value, setting.Value))
		}
	}
	return err
}

// ConfigMentions reports whether the repository's own config file contains any of some phrases. It starts no process.
func (r *Repo) ConfigMentions(phrases ...string) (bool, error) {
	data, err := disk.Read(filepath.Join(r.Common, "config"))
	if disk.Absent(err) {
		return false, nil
	}
	return slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(data, []byte(phrase)) }), err
}
