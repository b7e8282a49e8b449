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

// mostFilesTold limits the list of files in a notice.
const mostFilesTold = 30

// TellAgents tells the agents of a checkout that files have changed under them. It wakes nobody, and a failure is only a warning.
// An agent that has exited is told too, since its conversation may be resumed.
func TellAgents(ctx context.Context, v *view.View, tree *view.Tree, what string, files []string) {
	agents, err := v.OtherAgentsIn(tree)
	if len(agents) == 0 && err == nil && !tree.Main {
		agents, err = v.Roster().In(tree.Admin)
		agents = view.Select(agents, func(a roster.Agent) bool { return !a.IsRunning() && a.Conversation != "" })
	}
	for _, to := range agents {
		notice := roster.NewNotice(v.Sender(), describeChange(v.NameOf(tree), what, files))
		_, failure := v.Roster().Post(context.WithoutCancel(ctx), to, notice)
		err = errors.Join(err, failure)
	}
	if err != nil {
		v.Workspace.Log.Warn(fmt.Sprintf("the agent in %s was not told: %v", v.NameOf(tree), err))
	}
}

func describeChange(name, what string, files []string) string {
	list := strings.Join(files[:min(len(files), mostFilesTold)], ", ")
	if more := len(files) - mostFilesTold; more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	if list == "" {
		return text.Printable(fmt.Sprintf("In %s, %s.", name, what))
	}
	return text.Printable(fmt.Sprintf("In %s, %s: %s. Read a file again before you edit it.", name, what, list))
}
