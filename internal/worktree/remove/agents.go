package remove

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/inspect"
)

// endAgents ends the agents that start has launched in a worktree, and then checks the worktree again.
// It ends none if the guards would keep the worktree anyway.
func (b *Batch) endAgents(ctx context.Context, removal *inspect.Removal) error {
	if len(removal.AgentsToEnd) == 0 {
		return nil
	}
	log := b.View.Workspace.Log
	removal.FindAgentsToEnd(b.View) // A turn may have begun while the pre_remove hook ran.
	if len(removal.AskGuards(b.View, b.Trunk).Keep) > 0 {
		return nil
	}
	for _, agent := range removal.AgentsToEnd {
		described := fmt.Sprintf("the agent in %s (%s)", removal.Name, agent)
		if b.DryRun {
			log.Info("Would stop " + described)
			continue
		}
		err := live.StopForRemoval(ctx, b.View, live.NamedAgent{Name: removal.Name, Agent: agent})
		switch {
		case err == nil:
			log.Info("Stopped " + described)
		case removal.Lift.InUse && ctx.Err() == nil:
			log.Warn(err.Error())
		default:
			return fmt.Errorf("%s stays: %w", removal.Name, err)
		}
	}
	if b.DryRun {
		return nil
	}
	removal.AgentsToEnd = nil
	return b.checkAgain(ctx, removal)
}

// unreadMessages returns the messages that wait for the agents of each worktree, by the worktree's path.
func (b *Batch) unreadMessages(removals []*inspect.Removal) map[string][]roster.Message {
	unread := map[string][]roster.Message{}
	for _, removal := range removals {
		if removal.Tree == nil {
			continue
		}
		agents, _ := b.View.Roster().In(removal.Tree.Admin) // The messages in an unreadable record are lost already.
		for _, agent := range agents {
			unread[removal.Tree.Path] = append(unread[removal.Tree.Path], agent.Inbox...)
		}
	}
	return unread
}

// reportDropped names the unread messages that have gone with the removed worktrees.
func (b *Batch) reportDropped(unread map[string][]roster.Message) {
	for _, removed := range slices.Concat(b.Outcome.Removed, b.Outcome.Pruned) {
		for _, message := range unread[removed.Path] {
			if !message.Quiet {
				b.View.Workspace.Log.Warn(describeDropped(removed, message, b.DryRun))
			}
		}
	}
}

func describeDropped(removed result.Removed, message roster.Message, dryRun bool) string {
	verb := "dropped"
	if dryRun {
		verb = "would drop"
	}
	words := strings.Join(strings.Fields(message.Text), " ")
	return text.Printable(fmt.Sprintf("%s an unread message for %s from %s: %.200s", verb, removed.Name, message.From, words))
}
