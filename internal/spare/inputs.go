package spare

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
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
	return slices.ContainsFunc(manifests, matches) || strings.Contains(command, name)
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
	return err == nil && !slices.ContainsFunc(changes, s.isOutdatedBy)
}

func (s *Spare) isOutdatedBy(change git.Change) bool {
	switch {
	case slices.Contains([]string{".gitattributes", ".lfsconfig"}, path.Base(change.Path)):
		return true // A switch writes only the files that differ, and these affect the others.
	case s.Recipe.Prepare == "":
		return false
	case change.Old.Mode == git.ModeAbsent && disk.Exists(filepath.Join(s.Path(), change.Path)):
		return true // The switch would overwrite what was prepared.
	}
	return isInputOf(s.Recipe.Prepare, change.Path)
}
