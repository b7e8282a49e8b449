package git

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/activework/activework/internal/sys/disk"
)

// settingsCache lets one git process answer all of an operation's questions about the configuration. It is filled
// again whenever the repository's own file has changed.
type settingsCache struct {
	file string

	mu sync.Mutex
	// content is the file as it was when the settings were read, or nil before that.
	content []byte
	all     Settings
	// byBranch has the branch.NAME.* settings of the repository's own file.
	byBranch map[string]Settings
}

func newSettingsCache(common string) *settingsCache {
	return &settingsCache{file: filepath.Join(common, "config")}
}

// read returns the settings, which the caller must not change.
func (c *settingsCache) read(ctx context.Context, g Git) (all Settings, byBranch map[string]Settings, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	content, _ := disk.ReadRegular(c.file) // If it cannot be read, git is asked each time.
	if content != nil && bytes.Equal(content, c.content) {
		return c.all, c.byBranch, nil
	}
	out, err := g.read(ctx, "config", "-z", "--show-scope", "--list")
	if err != nil {
		return nil, nil, err
	}
	c.content = content
	c.all, c.byBranch = parseScopedSettings(out)
	return c.all, c.byBranch, nil
}

// parseScopedSettings reads the output of git config -z --show-scope.
func parseScopedSettings(out string) (all Settings, byBranch map[string]Settings) {
	byBranch = map[string]Settings{}
	for pair := range slices.Chunk(records(out, "\x00"), 2) {
		setting := parseSetting(pair[len(pair)-1])
		all = append(all, setting)
		rest, isOfBranch := strings.CutPrefix(setting.Key, "branch.")
		if dot := strings.LastIndexByte(rest, '.'); isOfBranch && dot > 0 && pair[0] == "local" {
			byBranch[rest[:dot]] = append(byBranch[rest[:dot]], Setting{Key: rest[dot+1:], Value: setting.Value})
		}
	}
	return all, byBranch
}

// matching returns the settings whose keys match a regular expression.
func (s Settings) matching(pattern string) (Settings, error) {
	keys, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	var found Settings
	for _, setting := range s {
		if keys.MatchString(setting.Key) {
			found = append(found, setting)
		}
	}
	return found, nil
}
