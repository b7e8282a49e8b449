package spare

import (
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/glob"
)

// manifests match the names of the files that decide what a package manager installs.
var manifests = []string{
	"*.lock", "*.lockb", "*.lockfile", "*-lock.*", "*.lock.*", "*.patch",
	"package.json", "npm-shrinkwrap.json", "pnpm-workspace.yaml", ".pnpmfile.*", ".npmrc", ".yarnrc*", "bunfig.toml", "deno.json*", "*.prisma",
	"go.mod", "go.sum", "go.work", "go.work.sum", "Cargo.toml", "rust-toolchain*",
	"pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "constraints*.txt", "Pipfile", "environment.y*ml",
	"Gemfile", "*.gemspec", "composer.json", "mix.exs", "pubspec.yaml", "Package.swift", "Package.resolved", "Podfile",
	"pom.xml", "*.gradle", "*.gradle.kts", "*.versions.toml", "*.csproj", "*.fsproj", "Directory.*.props", "vcpkg.json", "conanfile.*",
	".nvmrc", ".*-version", ".tool-versions", "*mise.toml", "Makefile", "[Jj]ustfile", "Taskfile.y*ml",
}

// isInputOf reports whether a file is a lock file, a manifest, or named in the command.
func isInputOf(command, file string) bool {
	name := path.Base(file)
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	}
	inRequirements := path.Base(path.Dir(file)) == "requirements"
	return slices.ContainsFunc(manifests, matches) || inRequirements || strings.Contains(command, name)
}

// installScripts returns what installing the package in a folder runs, or "".
func installScripts(dir string) string {
	var manifest struct {
		Scripts struct{ Preinstall, Install, Postinstall, Prepare string }
	}
	data, _ := disk.Read(filepath.Join(dir, "package.json"))
	_ = json.Unmarshal(data, &manifest) // Without a manifest that can be read, no script has run.
	scripts := manifest.Scripts
	return strings.Join([]string{scripts.Preinstall, scripts.Install, scripts.Postinstall, scripts.Prepare}, "\n")
}

// Fits reports whether switching the spare to a commit gives what the recipe would give from nothing.
func (s *Spare) Fits(ctx context.Context, commit string, recipe Recipe) bool {
	if s.Recipe != recipe {
		return false
	}
	if s.Commit == commit {
		return true
	}
	changes, err := s.pool.Repo.Changes(ctx, s.Commit, commit)
	commands := s.Recipe.Prepare + "\n" + installScripts(s.Path())
	return err == nil && !slices.ContainsFunc(changes, func(change git.Change) bool { return s.isOutdatedBy(change, commands) })
}

func (s *Spare) isOutdatedBy(change git.Change, commands string) bool {
	switch {
	case slices.Contains([]string{".gitattributes", ".lfsconfig"}, path.Base(change.Path)):
		return true // A switch writes only the files that differ, and these affect the others.
	case s.Recipe.Prepare == "":
		return false
	case change.Old.Mode == git.ModeAbsent && disk.Exists(filepath.Join(s.Path(), change.Path)):
		return true // The switch would overwrite what was prepared.
	}
	return isInputOf(commands, change.Path) || glob.Matches(s.pool.Inputs, change.Path)
}
