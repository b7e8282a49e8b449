package git

import (
	"context"
	"slices"
	"strings"
)

// WithoutPrompts returns a Git that fails where it would ask for a password, a passphrase or a host's key.
func (g Git) WithoutPrompts() Git {
	return g.with("GCM_INTERACTIVE=never", "GIT_ASKPASS=", "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force")
}

// FetchingLazily returns the repository with reads that fetch what a partial clone lacks.
func (r *Repo) FetchingLazily() *Repo {
	lazy := *r
	lazy.Git = r.WithoutPrompts().with("GIT_NO_LAZY_FETCH=0")
	return &lazy
}

// RemoteNames lists the configured remotes.
func (g Git) RemoteNames(ctx context.Context) ([]string, error) {
	urls, err := g.Config(ctx, `^remote\..*\.url$`)
	var names []string
	for _, url := range urls {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(url.Key, "remote."), ".url"))
	}
	return slices.Compact(names), err
}

// RemoteRefs asks a remote for the present values of some refs, by their full names.
func (g Git) RemoteRefs(ctx context.Context, remote string, names ...string) (Refs, error) {
	refs := Refs{}
	err := g.query(ctx, append([]string{"ls-remote", "--symref", "--", remote}, names...)...).eachLine(func(line string) error {
		value, name, _ := strings.Cut(line, "\t")
		ref := refs[name]
		if target, symbolic := strings.CutPrefix(value, "ref: "); symbolic {
			ref.Target = target
		} else {
			ref.OID = value
		}
		refs[name] = ref
		return nil
	})
	return refs, err
}

// SetRemoteHead records which branch is a remote's default.
func (g Git) SetRemoteHead(ctx context.Context, remote, branch string) error {
	return g.write(ctx, "symbolic-ref", Remotes+remote+"/HEAD", Remotes+remote+"/"+branch)
}
