package git

import (
	"context"
	"crypto/sha256"
)

// initBare has g create an empty bare repository at dir, whose object ids have the given length.
// It copies no template and runs no hook.
func (r *Repo) initBare(ctx context.Context, g Git, dir string, idLength int) error {
	format := "sha1"
	if idLength == 2*sha256.Size {
		format = "sha256"
	}
	_, err := g.WithoutHooks().run(ctx, call{
		args:   []string{"init", "--quiet", "--bare", "--template=", "--initial-branch=none", "--object-format=" + format, "--", dir},
		config: r.configuredHooksOff(ctx),
	})
	return err
}
