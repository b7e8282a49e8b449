package git

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// WithoutPrompts returns a Git that fails where it would ask for a password, a passphrase or a host's key.
func (g Git) WithoutPrompts() Git {
	return g.with("GCM_INTERACTIVE=never", "GIT_ASKPASS=", "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force")
}

// FetchingLazily returns a Repo whose read-only calls may fetch the objects that a partial clone lacks.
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

// RemoteURLs returns a remote's address as it is configured. If git may rewrite it, the result follows.
func (g Git) RemoteURLs(ctx context.Context, remote string) ([]string, error) {
	settings, err := g.Config(ctx, `^remote\.`+regexp.QuoteMeta(remote)+`\.url$`)
	if err != nil || len(settings) == 0 {
		return nil, err
	}
	rewrites, err := g.Config(ctx, `^url\..*\.insteadof$`)
	applies := func(rewrite Setting) bool { return strings.HasPrefix(settings[0].Value, rewrite.Value) }
	if err != nil || !slices.ContainsFunc(rewrites, applies) {
		return []string{settings[0].Value}, err
	}
	rewritten, err := g.read(ctx, "ls-remote", "--get-url", "--", remote)
	return []string{settings[0].Value, rewritten}, err
}

// PushReason is git's reflog message for a remote-tracking branch that a push from this clone has moved.
const PushReason = "update by push"

// SetTrackingBranch points a remote-tracking branch at a commit, as a push would. For "" it deletes the remote-tracking branch.
func (g Git) SetTrackingBranch(ctx context.Context, remote, branch, commit string) error {
	ref := Remotes + remote + "/" + branch
	if commit == "" {
		return g.write(ctx, "update-ref", "--no-deref", "-d", ref)
	}
	return g.write(ctx, "update-ref", "--no-deref", "--create-reflog", "-m", PushReason, ref, commit)
}
