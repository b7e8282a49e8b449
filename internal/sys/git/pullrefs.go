package git

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
)

// IsPullRef reports whether a ref is one under which a forge offers a pull request.
func IsPullRef(ref string) bool {
	return strings.HasPrefix(ref, "refs/pull/") || strings.HasPrefix(ref, "refs/merge-requests/")
}

// Refspecs say which refs of the remotes a fetch stores here, and under what names.
type Refspecs []string

// FetchRefspecs returns the refspecs of every remote.
func (g Git) FetchRefspecs(ctx context.Context) (Refspecs, error) {
	settings, err := g.Config(ctx, `^remote\..*\.fetch$`)
	var refspecs Refspecs
	for _, setting := range settings {
		refspecs = append(refspecs, setting.Value)
	}
	return refspecs, err
}

// fetchedPull matches the names that people give to pull requests which they fetch among a remote's branches.
var fetchedPull = text.Regexp(`^refs/remotes/[^/]+/(pr|pull|mr|merge-requests)/\d+(/|$)`)

// HoldsPull reports whether a ref here stands for a pull request, as
// refs/remotes/origin/pr/12 does with +refs/pull/*/head:refs/remotes/origin/pr/*.
func (r Refspecs) HoldsPull(ref string) bool {
	if IsPullRef(ref) || fetchedPull().MatchString(ref) {
		return true
	}
	return slices.ContainsFunc(r, func(refspec string) bool { return IsPullRef(sourceOf(refspec, ref)) })
}

// sourceOf returns the remote's ref that a refspec stores as ref, or "".
func sourceOf(refspec, ref string) string {
	source, destination, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
	if destination == ref {
		return source
	}
	prefix, suffix, hasStar := strings.Cut(destination, "*")
	rest, hasPrefix := strings.CutPrefix(ref, prefix)
	matched, hasSuffix := strings.CutSuffix(rest, suffix)
	if !hasStar || !hasPrefix || !hasSuffix {
		return ""
	}
	return strings.Replace(source, "*", matched, 1)
}

// ConfigMentions reports whether the repository's own configuration file has a lower-case word in it. It starts no process.
func (r *Repo) ConfigMentions(word string) (bool, error) {
	data, err := disk.Read(filepath.Join(r.Common, "config"))
	if disk.Absent(err) {
		return false, nil
	}
	return bytes.Contains(bytes.ToLower(data), []byte(word)), err
}

// CheckedOutCommits returns the commits that a checkout's files come from:
// HEAD, and the commit that a paused merge, rebase or cherry-pick is bringing in.
func (r *Repo) CheckedOutCommits(ctx context.Context, path string) (commits []string, err error) {
	admin := r.Common
	if path != r.Root {
		if admin, err = ReadGitFile(path); err != nil {
			return nil, err
		}
	}
	paused, err := r.Paused(ctx, admin)
	if err != nil {
		return nil, err
	}
	names := []string{"HEAD"}
	if paused != "" {
		names = append(names, "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")
	}
	for _, name := range names {
		commit, err := r.Admin(admin).Commit(ctx, name)
		if err != nil {
			return nil, err
		}
		if commit != "" {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}
