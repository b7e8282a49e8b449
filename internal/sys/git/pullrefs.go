package git

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// IsPullRef reports whether a ref is a forge's own name for a pull request.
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

// fetchedPull matches the usual names for a pull request that was fetched as a remote-tracking branch.
var fetchedPull = text.Regexp(`^refs/remotes/[^/]+/(pr|pull|mr|merge-requests)/\d+(/|$)`)

// MapsPullTo reports whether a local ref stands for a pull request. For example,
// refs/remotes/origin/pr/12 does with the refspec +refs/pull/*/head:refs/remotes/origin/pr/*.
func (r Refspecs) MapsPullTo(ref string) bool {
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
