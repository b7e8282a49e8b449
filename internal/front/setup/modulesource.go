package setup

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// ModuleSource says where Go can get our module on this machine. It is empty if that is unknown.
type ModuleSource struct {
	// Version can be fetched by module path.
	Version string
	// Dir is a folder with the module's source, and IsClone is set if git can fetch from it.
	Dir     string
	IsClone bool
}

// FindModuleSource looks for our module, on behalf of a repository. It does not use the network.
func FindModuleSource(ctx context.Context, repo *git.Repo) (ModuleSource, error) {
	if version := fetchedVersion(); version != "" {
		return ModuleSource{Version: version}, nil
	}
	var source ModuleSource
	candidates := []string{builtFrom(), cloneBeside(repo.Root)}
	if i := slices.IndexFunc(candidates, hasOurModule); i >= 0 {
		source.Dir = candidates[i]
		source.IsClone = disk.Exists(filepath.Join(source.Dir, ".git"))
	}
	redirects, err := repo.Config(ctx, `^url\..*\.insteadof$`)
	if err != nil {
		return ModuleSource{}, fmt.Errorf("read where git fetches activework from: %w", err)
	}
	if slices.ContainsFunc(redirects, func(redirect git.Setting) bool { return redirect.Value == moduleURL }) {
		source.Version = "latest"
	}
	return source, nil
}

// moduleURL is the address that Go asks git for.
const moduleURL = "https://" + module

// fetchedVersion returns the version of our module in this program, if Go has fetched that by module path.
func fetchedVersion() string {
	build, known := debug.ReadBuildInfo()
	if !known {
		return ""
	}
	for _, used := range append([]*debug.Module{&build.Main}, build.Deps...) {
		if used.Path == module && used.Replace == nil && used.Sum != "" { // Only what was fetched has a checksum.
			return used.Version
		}
	}
	return ""
}

// builtFrom returns the folder that this program was built from. After -trimpath it is not absolute.
func builtFrom() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(thisFile, "..", "..", "..", "..")
}

// cloneBeside returns where init looks for a clone if the folder that this program was built from is unknown.
func cloneBeside(root string) string { return filepath.Join(root, "..", "activework") }

var moduleLine = text.Regexp(`(?m)^module\s+(\S+)`)

func hasOurModule(dir string) bool {
	if !filepath.IsAbs(dir) {
		return false
	}
	goMod, _ := disk.ReadRegular(filepath.Join(dir, "go.mod")) // An unreadable go.mod is of no use to Go, so it counts as absent.
	match := moduleLine().FindSubmatch(goMod)
	return match != nil && strings.Trim(string(match[1]), `"`) == module
}
