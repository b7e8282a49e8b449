package git

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Update is one ref of a push.
type Update struct {
	Ref string
	// Commit is "" to delete the ref.
	Commit string
	// Expected is what the remote must have now, or "" if it must have no such ref.
	Expected string
}

// Rejection is a push that the remote, or a hook, has turned down.
type Rejection struct {
	Reasons []string
	// Causes lists the refs that were turned down for their own sake, and not for that of the others.
	Causes []string
}

func (r *Rejection) Error() string { return strings.Join(r.Reasons, "; ") }

// IsForLackOfAccess reports whether the remote has said that this user may write no ref at all. Most
// servers turn such a user away before the push. Gitea lets a reader begin one, and says so in a hook.
func (r *Rejection) IsForLackOfAccess() bool {
	return strings.Contains(r.Error(), "permission denied for writing")
}

// Push changes refs of a remote, all or none, and each only if it is as expected.
// It returns the lines that the server has printed, and a *Rejection if it said no.
func (g Git) Push(ctx context.Context, remote string, updates ...Update) (said []string, err error) {
	args := []string{"push", "--porcelain", "--no-follow-tags"}
	if len(updates) > 1 {
		args = append(args, "--atomic")
	}
	var refspecs []string
	for _, update := range updates {
		args = append(args, "--force-with-lease="+update.Ref+":"+update.Expected)
		refspecs = append(refspecs, update.Commit+":"+update.Ref)
	}
	push := g.start(ctx, call{args: slices.Concat(args, []string{"--", remote}, refspecs), config: []string{"remote." + remote + ".mirror=false"}, writes: true})
	out, err := push.text()
	for line := range strings.Lines(push.warnings) {
		rest, fromServer := strings.CutPrefix(line, "remote:")
		rest = strings.TrimSpace(rest)
		if fromServer && rest != "" && rest != "error:" { // Gitea frames a message with bare labels.
			said = append(said, rest)
		}
	}
	if err == nil {
		return said, nil
	}

	rejection := new(Rejection)
	for line := range strings.Lines(out) { // The form is "FLAG\tFROM:TO\tSUMMARY".
		if fields := strings.Split(strings.TrimSpace(line), "\t"); len(fields) == 3 && fields[0] == "!" {
			if _, ref, _ := strings.Cut(fields[1], ":"); !strings.Contains(fields[2], "atomic") {
				rejection.Causes = append(rejection.Causes, ref)
			}
			rejection.Reasons = append(rejection.Reasons, fields[2])
		}
	}
	if len(rejection.Reasons) == 0 {
		return said, err
	}
	rejection.Reasons = append(rejection.Reasons, said...)
	return said, rejection
}

// PushingFrom returns g for a push from a linked worktree. A remote at a relative path is
// still found from the main checkout, as it is by every other command.
func (r *Repo) PushingFrom(ctx context.Context, g Git, worktree, remote string) (Git, error) {
	urls, err := r.query(ctx, "remote", "get-url", "--push", "--all", "--", remote).lines()
	for _, url := range urls {
		if !filepath.IsAbs(url) && !strings.ContainsAny(url, ":~") {
			g = g.configured("url." + filepath.Join(r.Root, url) + ".insteadOf=" + url)
		}
	}
	return g.In(worktree), err
}

// AskPrePush runs the pre-push hook, if there is one, as a push of a commit to a ref would.
func (g Git) AskPrePush(ctx context.Context, remote, commit, ref string) error {
	hooks, err := g.Hooks(ctx)
	if err != nil || !hooks.Has("pre-push") {
		return err
	}
	return g.configured("remote."+remote+".mirror=false").write(ctx, "push", "--dry-run", "--quiet", "--no-follow-tags", "--", remote, "+"+commit+":"+ref)
}

// FetchObjects gets the commits of some of a remote's refs, and changes no ref here.
func (g Git) FetchObjects(ctx context.Context, remote string, refs ...string) error {
	return g.write(ctx, slices.Concat(plainFetch, []string{"--no-prune", "--", remote}, refs)...)
}

// RemoteURLs returns a remote's address as it is configured, and as git rewrites it.
func (g Git) RemoteURLs(ctx context.Context, remote string) ([]string, error) {
	settings, err := g.Config(ctx, `^remote\.`+regexp.QuoteMeta(remote)+`\.url$`)
	if err != nil || len(settings) == 0 {
		return nil, err
	}
	rewritten, err := g.read(ctx, "ls-remote", "--get-url", "--", remote)
	return []string{settings[0].Value, rewritten}, err
}

// PushReason is git's reflog message for a remote-tracking branch that a push from this clone has moved.
const PushReason = "update by push"

// Track notes where a remote's branch is now, or for "" that it is gone.
func (g Git) Track(ctx context.Context, remote, branch, commit string) error {
	ref := Remotes + remote + "/" + branch
	if commit == "" {
		return g.write(ctx, "update-ref", "--no-deref", "-d", ref)
	}
	return g.write(ctx, "update-ref", "--no-deref", "-m", PushReason, ref, commit)
}
