package undo

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/text"
)

// maxFilesInNotice limits the list of files in a notice.
const maxFilesInNotice = 30

// TellAgents tells the agents of a checkout that files have changed under them. It wakes nobody, and a failure is only a warning.
// If no other agent runs in a linked worktree, those that have exited are told, since their conversations may be resumed.
// The change is a clause, such as "aw sync has changed these files".
func TellAgents(ctx context.Context, v *view.View, tree *view.Tree, change string, files []string) {
	agents, err := v.OtherAgentsIn(tree)
	if len(agents) == 0 && err == nil && !tree.Main {
		agents, err = v.Roster().In(tree.Admin)
		agents = view.Select(agents, func(a roster.Agent) bool { return !a.IsRunning() && a.Conversation != "" })
	}
	for _, to := range agents {
		notice := roster.NewNotice(v.Sender(), describeChange(v.NameOf(tree), change, files))
		_, failure := v.Roster().Post(context.WithoutCancel(ctx), to, notice)
		err = errors.Join(err, failure)
	}
	if err != nil {
		v.Workspace.Log.Warn(fmt.Sprintf("the agent in %s was not told: %v", v.NameOf(tree), err))
	}
}

func describeChange(worktree, change string, files []string) string {
	list := strings.Join(files[:min(len(files), maxFilesInNotice)], ", ")
	if more := len(files) - maxFilesInNotice; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	if list == "" {
		return text.Printable(fmt.Sprintf("In %s, %s.", worktree, change))
	}
	return text.Printable(fmt.Sprintf("In %s, %s: %s. Read a file again before you edit it.", worktree, change, list))
}
