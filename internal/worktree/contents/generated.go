package contents

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// toolOnlyNames are the names of folders that tools generate, and that a person would not choose.
var toolOnlyNames = []string{
	"node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".nuxt", ".svelte-kit", ".parcel-cache",
}

// toolSigns are the files that show a folder to be generated. Any one is enough.
type toolSigns struct {
	// marks are written into the folder by the tool.
	marks []string
	// manifests lie beside the folder, and belong to a tool that generates it.
	manifests []string
}

// cacheTag is the mark that any tool may leave. See https://bford.info/cachedir/.
const cacheTag = "CACHEDIR.TAG"

var pythonEnvironment = toolSigns{marks: []string{"pyvenv.cfg", "conda-meta/history"}}

// commonNames are the folder names that a tool or a person may have chosen. Such a folder is
// disposable only with a sign of its tool.
var commonNames = map[string]toolSigns{
	"target": {
		marks:     []string{".rustc_info.json"},
		manifests: []string{"Cargo.toml", "pom.xml", "build.sbt", "project.clj", "dbt_project.yml"},
	},
	"env":     pythonEnvironment,
	"venv":    pythonEnvironment,
	".venv":   pythonEnvironment,
	".tox":    {manifests: []string{"tox.ini", "tox.toml", "pyproject.toml", "setup.cfg"}},
	".nox":    {manifests: []string{"noxfile.py"}},
	".gradle": {manifests: []string{"settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}},
	".next":   {marks: []string{"BUILD_ID", "build-manifest.json"}, manifests: []string{"next.config.js", "next.config.mjs", "next.config.ts"}},
	".turbo":  {manifests: []string{"turbo.json", "package.json"}},
}

// IsDisposable reports whether a folder of the checkout at root has only files that a tool can make
// again. Rel is the folder's slash-separated path below root, and patterns are the user's setting
// "disposable". It looks at that folder alone, not at the folders above it, and does not ask whether
// git ignores it.
func IsDisposable(root, rel string, patterns []string) bool {
	rel = path.Clean(rel)
	name := path.Base(rel)
	if slices.Contains(toolOnlyNames, name) || matchesAny(patterns, rel) {
		return true
	}
	signs, isCommon := commonNames[name]
	if !isCommon {
		return false
	}
	folder := filepath.Join(root, filepath.FromSlash(rel))
	return hasAnyFile(folder, cacheTag) || hasAnyFile(folder, signs.marks...) || hasAnyFile(filepath.Dir(folder), signs.manifests...)
}

// IsPythonEnvironment reports whether dir is a venv or a conda environment, whatever its name is.
func IsPythonEnvironment(dir string) bool { return hasAnyFile(dir, pythonEnvironment.marks...) }

// matchesAny reports whether a folder matches one of the patterns: by its path
// for a pattern with a slash, and otherwise by its name.
func matchesAny(patterns []string, rel string) bool {
	for _, pattern := range patterns {
		pattern = strings.TrimSuffix(pattern, "/")
		subject := path.Base(rel)
		if strings.Contains(pattern, "/") {
			pattern = strings.TrimPrefix(path.Clean(pattern), "/")
			subject = rel
		}
		if doublestar.MatchUnvalidated(pattern, subject) {
			return true
		}
	}
	return false
}

// hasAnyFile reports whether one of the names is a regular file in dir. An error counts as no.
func hasAnyFile(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && info.Mode().IsRegular()
	})
}
