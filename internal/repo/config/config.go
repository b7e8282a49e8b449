// Package config reads .activework.yaml. Start reading at Config for the settings,
// and at Parse for the keys and how each value is checked.
package config

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// FileName is the configuration file at the root of the main checkout.
const FileName = ".activework.yaml"

// Config is a repository's settings.
type Config struct {
	// WorktreePath is a template with {name} and {repo}, or "" for the default.
	WorktreePath string
	// BranchPrefix starts the name of each branch that we create.
	BranchPrefix string
	// Trunk is the branch that work lands on, or "" to detect it.
	Trunk string
	// Fetch acts as if --fetch were always given.
	Fetch bool
	// ProtectedBranches are the patterns that Protects matches against.
	ProtectedBranches []string
	// Disposable lists the patterns of folders that are never rescued, besides the folders that tools are known to generate.
	Disposable []string
	// ProtectMain makes check refuse edits in the main checkout.
	ProtectMain bool
	// ClaimsRemote is the remote through which claims are shared, or "". ClaimsRef is the ref there that has them.
	ClaimsRemote, ClaimsRef string
	// RescueDays is how long a rescue is kept.
	RescueDays int
	// KeepSize is how many bytes checkpoints may take.
	// It applies to each user's own store, and rescues do not count.
	KeepSize int64
	// Spares is how many checkouts are kept ready.
	Spares int
	// PrepareInputs lists the patterns of all the files that prepare reads, besides manifests.
	PrepareInputs []string
	// Rounds is how many more runs a task may get in one work, or nil for the agent's default.
	Rounds *int
	// CommitMessage is a template with {id} and {title} for the commits of tasks, or "" for the default.
	CommitMessage string
	// AgentArgs are further arguments for a named client. They can make it run code, so they need trust as Commands do.
	AgentArgs []string
	Commands  Commands
}

// Commands are the settings that run code. Each is a shell command line, or "".
type Commands struct {
	// Agent works on one task.
	Agent string
	// Verify checks work before a merge, and for release --validate.
	Verify string
	// Prepare runs before PostCreate, or ahead of time in a spare.
	Prepare string
	// PostCreate runs in a new worktree.
	PostCreate string
	// PreRemove runs before a worktree is removed.
	PreRemove string
	// OnAttention runs when an agent or a task needs a person.
	OnAttention string
}

// Default is the configuration of a repository that has no file.
func Default() Config {
	return Config{
		ProtectedBranches: []string{"develop", "production", "release/*"},
		RescueDays:        30,
		KeepSize:          2_000_000_000,
		ClaimsRef:         "refs/activework/claims",
	}
}

// Protects reports whether a branch matches protected_branches. As in git's
// own patterns, a trailing star also crosses slashes.
func (c Config) Protects(branch string) bool {
	for _, pattern := range c.ProtectedBranches {
		if doublestar.MatchUnvalidated(pattern, branch) {
			return true
		}
		if strings.HasSuffix(pattern, "*") && doublestar.MatchUnvalidated(pattern+"/**", branch) {
			return true
		}
	}
	return false
}
