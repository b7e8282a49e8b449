package hook

import (
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
)

// CallForAttention starts the on_attention hook in the main checkout, and does not wait for it. Site is the worktree
// or the task that needs a person. A hook that is not trusted, or cannot start, causes only a warning.
func CallForAttention(w *workspace.Workspace, site view.Site, reason string) {
	line, err := commandOrWarning(w, OnAttention)
	if err == nil && line != "" {
		env := append(site.Env(), "AW_REASON="+text.Printable(reason))
		err = shell.Command{Line: line, Dir: w.Repo.Root, Env: env}.StartAndForget()
	}
	if err != nil {
		w.Log.Warn("the on_attention hook was not started: " + err.Error())
	}
}
