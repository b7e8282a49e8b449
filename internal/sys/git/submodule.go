package git

import "context"

// The calls in this file run in a submodule's checkout.

// FetchForSubmodule fetches from the submodule's own remote, as git submodule update does.
func (g Git) FetchForSubmodule(ctx context.Context) error {
	return g.write(ctx, "fetch", "--quiet", "--no-auto-maintenance", "--no-recurse-submodules")
}

// Detach checks a commit out on a detached HEAD. It fails rather than overwrite a change or any other file.
func (g Git) Detach(ctx context.Context, commit string) error {
	return g.write(ctx, "checkout", "--quiet", "--detach", "--no-overwrite-ignore", "--no-recurse-submodules", commit, "--")
}
