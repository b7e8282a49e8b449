package doctor

import "context"

// checkSettings finds the files that have no effect, and a layout that misleads tools.
func (d *diagnosis) checkSettings(context.Context) error {
	for _, misnamed := range d.Workspace.Misnamed() {
		d.problem(Misnamed, "%s", misnamed)
	}
	for _, tree := range d.Trees {
		if notice := d.Workspace.Inheritance(tree.Path); notice != "" {
			d.note(Inherited, "%s", notice)
			break
		}
	}
	return nil
}
