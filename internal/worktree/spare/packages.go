package spare

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
)

// installScripts are the scripts of a package.json that an install runs.
var installScripts = []string{
	"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare",
	"predependencies", "dependencies", "postdependencies", "pnpm:devPreinstall",
}

// localSource matches a dependency that an install may copy or build from the project's own files.
var localSource = text.Regexp(`"(file:|exec:|\.\.?/)|"injected"`)

// makesInstallReadSources reports whether a file makes a package install run the project's code or copy its
// sources. A file that cannot be parsed counts as yes.
func makesInstallReadSources(file string) bool {
	switch filepath.Base(file) {
	case "binding.gyp", ".pnpmfile.cjs", ".pnpmfile.mjs", "package.yaml", "package.json5":
		return disk.Exists(file)
	case "package.json":
		return contentMatches(file, packageReadsSources)
	case "pnpm-lock.yaml":
		return contentMatches(file, func(lock []byte) bool { return bytes.Contains(lock, []byte("type: directory")) })
	}
	return false
}

// contentMatches reports whether matches accepts a file's content. A missing file counts as no, and an
// unreadable file as yes.
func contentMatches(file string, matches func(content []byte) bool) bool {
	info, err := os.Lstat(file)
	if disk.Absent(err) { // A sparse checkout leaves it out.
		return false
	}
	if err != nil || !info.Mode().IsRegular() {
		return true
	}
	content, err := disk.Read(file)
	return err != nil || matches(content)
}

func packageReadsSources(content []byte) bool {
	var manifest map[string]json.RawMessage
	if err := json.Unmarshal(content, &manifest); err != nil {
		return true
	}
	var scripts map[string]json.RawMessage
	if section := manifest["scripts"]; section != nil && json.Unmarshal(section, &scripts) != nil {
		return true
	}
	if slices.ContainsFunc(installScripts, func(name string) bool { return scripts[name] != nil }) {
		return true
	}
	sections := []string{"dependencies", "devDependencies", "optionalDependencies", "dependenciesMeta", "overrides", "resolutions"}
	return slices.ContainsFunc(sections, func(name string) bool { return localSource().Match(manifest[name]) })
}
