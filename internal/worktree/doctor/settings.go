package doctor

import (
	"context"
	"strings"
)

// checkSettings finds misnamed configuration files, and worktrees that use the main checkout's dependencies.
func (d *diagnosis) checkSettings(context.Context) error {
	for _, misnamed := range d.Workspace.Misnamed() {
		d.problem(Misnamed, "%s", misnamed)
	}
	for _, tree := range d.Trees {
		if inherited := d.Workspace.InheritedBy(tree.Path); len(inherited) > 0 {
			d.note(Inherited, "%s lies inside the main checkout and uses its %s, so tests there can pass on the wrong code: continue its branch in a new worktree",
				d.NameOf(tree), strings.Join(inherited, " and "))
		}
	}
	return nil
}
