package spare

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/glob"
)

// manifests match the names of the files that decide what a package manager installs.
// Prisma's schemas are among them, because its package generates a client from them as it is installed.
var manifests = []string{
	"*.lock", "*.lockb", "*.lockfile", "*-lock.*", "*.lock.*", "*.patch",
	"package.json", "package.json5", "package.yaml", "binding.gyp", "npm-shrinkwrap.json",
	"pnpm-workspace.yaml", ".pnpmfile.*", ".npmrc", ".yarnrc*", "bunfig.toml", "deno.json*", "*.prisma",
	"go.mod", "go.sum", "go.work", "go.work.sum", "Cargo.toml", "rust-toolchain*",
	"pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "constraints*.txt", "Pipfile", "environment.y*ml",
	"Gemfile", "*.gemspec", "composer.json", "mix.exs", "pubspec.yaml", "Package.swift", "Package.resolved", "Podfile",
	"pom.xml", "*.gradle", "*.gradle.kts", "*.versions.toml", "*.csproj", "*.fsproj", "Directory.*.props", "vcpkg.json", "conanfile.*",
	".nvmrc", ".*-version", ".tool-versions", "*mise.toml", "Makefile", "[Jj]ustfile", "Taskfile.y*ml",
}

// isManifest reports whether a file matches manifests, or lies in a requirements or .yarn folder.
func isManifest(file string) bool {
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(file))
		return matched
	}
	return slices.ContainsFunc(manifests, matches) || path.Base(path.Dir(file)) == "requirements" || strings.Contains("/"+file, "/.yarn/")
}

// InputKind says which of a project's files a prepare command can read.
type InputKind string

// The kinds of input.
const (
	// ReadsManifests is for a plain package install that runs none of the project's code.
	ReadsManifests InputKind = "manifests"
	ReadsAnything  InputKind = "anything"
)

// classifyPrepare works out which files the prepare command can read. It looks at a spare that has just been
// checked out, and the answer is valid for any commit with the same manifests.
func (s *Spare) classifyPrepare(ctx context.Context) (InputKind, error) {
	return classify(ctx, s.pool.Repo.Git, s.Recipe.Prepare, s.Commit, s.Path())
}

// classify works out which files a prepare command can read in a checkout of a commit.
func classify(ctx context.Context, g git.Git, command, commit, checkout string) (InputKind, error) {
	if !isPlainInstall(command) {
		return ReadsAnything, nil
	}
	files, err := g.Tree(ctx, commit)
	if err != nil {
		return "", fmt.Errorf("list the files that prepare may read: %w", err)
	}
	for _, file := range files {
		isLinkedManifest := file.Mode == git.ModeLink && isManifest(file.Path)
		if isLinkedManifest || makesInstallReadSources(filepath.Join(checkout, file.Path)) {
			return ReadsAnything, nil
		}
	}
	return ReadsManifests, nil
}

// changesInput reports whether the changes touch an input of the prepare command: a manifest, a file
// that prepare_inputs matches, or a file that the command names.
func (p Pool) changesInput(changes []git.Change, command string) bool {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return len(changes) > 0
	}
	named := map[string]bool{}
	for node := range syntax.Preorder(script) {
		switch word := node.(type) {
		case *syntax.Lit:
			named[path.Base(word.Value)] = true
		case *syntax.SglQuoted:
			named[path.Base(word.Value)] = true
		}
	}
	return slices.ContainsFunc(changes, func(change git.Change) bool {
		return isManifest(change.Path) || named[path.Base(change.Path)] || glob.Matches(p.Inputs, change.Path)
	})
}

// NeedsPreparingAgain reports whether some changes to a checkout may have outdated what a prepare command made there.
// The rule is that for a spare. An error counts as yes.
func (p Pool) NeedsPreparingAgain(ctx context.Context, checkout, command string, changes []git.Change) bool {
	if len(changes) == 0 || p.changesInput(changes, command) {
		return len(changes) > 0
	}
	if len(p.Inputs) > 0 {
		return false
	}
	reads, _ := classify(ctx, p.Repo.In(checkout), command, "HEAD", checkout)
	return reads != ReadsManifests
}

// Fits reports whether the spare, once switched to a commit, would equal a fresh checkout made with the recipe.
func (s *Spare) Fits(ctx context.Context, commit string, recipe Recipe) bool {
	isPrepared := s.Recipe.Prepare != ""
	if s.Recipe != recipe || isPrepared && s.Reads == "" {
		return false
	}
	if s.Commit == commit {
		return true
	}
	changes, err := s.pool.Repo.Changes(ctx, s.Commit, commit)
	if err != nil || slices.ContainsFunc(changes, affectsOtherFiles) {
		return false
	}
	return !isPrepared || s.preparationSurvives(changes)
}

// affectsOtherFiles reports whether a change alters how git writes other files. A switch would not rewrite those.
func affectsOtherFiles(change git.Change) bool {
	return slices.Contains([]string{".gitattributes", ".lfsconfig"}, path.Base(change.Path))
}

// preparationSurvives reports whether what the prepare command has made is still right after some changes.
func (s *Spare) preparationSurvives(changes []git.Change) bool {
	inputsAreKnown := s.Reads == ReadsManifests || len(s.pool.Inputs) > 0
	if !inputsAreKnown {
		return len(changes) == 0
	}
	overwritesPrepared := func(change git.Change) bool {
		return change.Old.Mode == git.ModeAbsent && disk.Exists(filepath.Join(s.Path(), change.Path))
	}
	return !s.pool.changesInput(changes, s.Recipe.Prepare) && !slices.ContainsFunc(changes, overwritesPrepared)
}
