package status

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/sys/git"
)

// Main is the state of the main checkout, and of trunk.
type Main struct {
	// Changes counts the changed and untracked files, apart from the claims file.
	Changes int
	// Unpushed counts the commits of trunk that the remote's trunk lacks.
	Unpushed int
	// Agents are the running agents in the main checkout.
	Agents []roster.Agent
}

func (s *Status) findChangesInMain(ctx context.Context) {
	v := s.View
	if v.Main == nil {
		return
	}
	found, err := v.Workspace.Repo.Pinned(v.Main.Admin, v.Main.Path).Status(ctx, git.StatusOptions{Submodules: "dirty", SkipUnreadable: true})
	if err != nil && ctx.Err() == nil {
		v.Workspace.Log.Warn("cannot tell whether the main checkout has uncommitted work: " + err.Error())
	}
	for _, path := range found.Paths() {
		isWorktree := v.TreeAt(filepath.Join(v.Main.Path, path)) != nil
		if !isWorktree && !slices.Contains(claimfile.FileNames, path) {
			s.Main.Changes++
		}
	}
}

func (s *Status) countUnpushed(ctx context.Context, family *lineage.Family) {
	unpushed, err := family.UnpushedTrunk(ctx)
	if err != nil && ctx.Err() == nil {
		s.View.Workspace.Log.Warn("cannot tell whether trunk has unpushed commits: " + err.Error())
	}
	s.Main.Unpushed = len(unpushed)
}
