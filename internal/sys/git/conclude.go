package git

import "context"

// ConcludeMerge commits the index as the result of a paused merge. Unlike CommitStaged, it does so even if the files
// are those of HEAD.
func (g Git) ConcludeMerge(ctx context.Context, message string) error {
	identity, err := g.identitySettings(ctx)
	if err != nil {
		return err
	}
	_, err = g.run(ctx, call{
		args:   []string{"commit", "--quiet", "--cleanup=whitespace", "--file=-"},
		config: append(identity, "maintenance.auto=false"), stdin: message, writes: true,
	})
	return err
}
