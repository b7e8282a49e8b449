package git

import "context"

// CommittedNames lists the names at the top of the commit at HEAD. It is empty if there is no commit.
func (g Git) CommittedNames(ctx context.Context) ([]string, error) {
	head, err := g.Commit(ctx, "HEAD")
	if err != nil || head == "" {
		return nil, err
	}
	out, err := g.read(ctx, "ls-tree", "-z", "--name-only", "--full-tree", head)
	return records(out, "\x00"), err
}
