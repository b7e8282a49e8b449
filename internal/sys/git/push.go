package git

import (
	"context"
	"path/filepath"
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
	// Causes lists the refs that were at fault. In an atomic push, the other refs fail along with them.
	Causes []string
}

func (r *Rejection) Error() string { return strings.Join(r.Reasons, "; ") }

// IsForLackOfAccess reports whether the remote has said that this user may not write any ref. Most
// servers refuse such a user before the push starts. Gitea lets the push start, and then rejects it in a hook.
func (r *Rejection) IsForLackOfAccess() bool {
	return strings.Contains(r.Error(), "permission denied for writing")
}

// Push updates all of the refs on a remote, or none. Each ref must have its expected value.
// It returns the lines that the server has printed, and a *Rejection if the push was rejected.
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
	said = serverMessages(push.warnings)
	if err == nil {
		return said, nil
	}
	if rejection := parseRejection(out, said); rejection != nil {
		return said, rejection
	}
	return said, err
}

// serverMessages returns the lines of git's stderr that the server has printed.
func serverMessages(stderr string) []string {
	var messages []string
	for line := range strings.Lines(stderr) {
		rest, fromServer := strings.CutPrefix(line, "remote:")
		rest = strings.TrimSpace(rest)
		if fromServer && rest != "" && rest != "error:" { // Gitea puts a bare "error:" before and after a message.
			messages = append(messages, rest)
		}
	}
	return messages
}

// parseRejection reads the output of git push --porcelain. It returns nil if no ref was rejected.
func parseRejection(out string, serverSaid []string) *Rejection {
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
		return nil
	}
	rejection.Reasons = append(rejection.Reasons, serverSaid...)
	return rejection
}

// PushingFrom returns a Git that pushes from a linked worktree. If the remote's URL is a relative
// path, the path stays relative to the main checkout, as in every other command.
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
