package create

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/text"
)

// reportMoved says which files have left the source, and which were only copied.
func (c *carrying) reportMoved(ctx context.Context, carried txn.Carried) {
	if !carried.SourceCleaned { // The carry has warned that all the work is still in the source.
		return
	}
	source := c.view.NameOf(c.From)
	copied := slices.Concat(c.Clean.Busy, c.Clean.KeptIgnored, carried.ChangedMeanwhile)
	if moved := without(c.moving, copied); len(moved) > 0 {
		c.w.Log.Info(fmt.Sprintf("Carried %s from %s: %s", text.Count(len(moved), "file"), source, text.FirstFew(moved)))
	}
	if len(c.Clean.Busy) > 0 {
		c.w.Log.Warn("these were copied and not moved, since something is writing them: " + text.FirstFew(c.Clean.Busy))
	}
	if len(c.Clean.KeptIgnored) > 0 {
		c.w.Log.Warn(fmt.Sprintf("these were copied and not moved, since git ignores them in %s: %s", source, text.FirstFew(c.Clean.KeptIgnored)))
	}
	if c.Clean.ChangesIgnoreRules() {
		c.warnOfExposed(ctx, source)
	}
}

// warnOfExposed names the files that git no longer ignores in the source, because a change to .gitignore was carried.
func (c *carrying) warnOfExposed(ctx context.Context, source string) {
	after, err := c.view.Uncommitted(ctx, c.From)
	if err != nil {
		c.w.Log.Warn("cannot tell which files git no longer ignores: " + err.Error())
		return
	}
	if exposed := without(after, c.changed); len(exposed) > 0 {
		c.w.Log.Warn(fmt.Sprintf("git no longer ignores these in %s, since the change to .gitignore was carried: %s", source, text.FirstFew(exposed)))
	}
}

// reportStaying says which files were not meant to move.
func (c *carrying) reportStaying() {
	if len(c.setUpFiles) > 0 {
		c.w.Log.Info("These set-up files stay, since they take effect here: " + text.FirstFew(c.setUpFiles))
	}
	if len(c.unmovable) > 0 {
		c.w.Log.Warn("repositories and huge files are not carried, so these stay: " + text.FirstFew(c.unmovable))
	}
	if len(c.changed) == 0 {
		c.w.Log.Info("There was no uncommitted work to carry")
	}
}
