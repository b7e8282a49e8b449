package txn

import (
	"fmt"
	"strings"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/workspace"
)

// Announce reports the rescues in an outcome. It is for rescues that the user did not ask for, as when a husk is cleared.
func Announce(w *workspace.Workspace, outcome result.Outcome) {
	rescues := result.Outcome{Rescued: outcome.Rescued}
	for _, line := range rescues.Describe(w.Repo.Root, false) {
		w.Log.Info(line.Text, line.Hints...)
	}
}

// AnnounceUnreported reports the rescues that the background process has made, and returns them.
func AnnounceUnreported(w *workspace.Workspace) []*rescue.Entry {
	entries := w.Rescues.UnreportedRescues()
	for _, entry := range entries {
		message := fmt.Sprintf("Rescued from %s: %s", entry.Name, strings.Join(entry.Saved, ", "))
		w.Log.Info(message, result.RestoreHint(w.Rescues.NameOf(entry)))
	}
	return entries
}

// announceAndMarkReported calls AnnounceUnreported, and marks those rescues as reported. It returns their ids.
func announceAndMarkReported(w *workspace.Workspace) []string {
	var ids []string
	for _, entry := range AnnounceUnreported(w) {
		w.Rescues.MarkReported(entry.ID)
		ids = append(ids, entry.ID)
	}
	return ids
}
