package git

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// Fetch updates the remote-tracking branches of one remote, and no other ref. It skips
// any refspec that writes elsewhere, as a mirror's does. The wanted branches are
// fetched even if the remote's refspecs do not cover them.
//
// Each of the required refspecs makes the fetch fail if the remote lacks its branch.
func (g Git) Fetch(ctx context.Context, remote string, wanted []string, required ...string) error {
	configured, err := g.Config(ctx, `^remote\.`+regexp.QuoteMeta(remote)+`\.fetch$`)
	if err != nil {
		return err
	}
	args := slices.Concat(plainFetch, []string{"--", remote}, trackingRefspecs(remote, configured, wanted), required)
	_, err = g.run(ctx, call{args: args, config: []string{keepReflogs}, writes: true})
	return err
}

// keepReflogs has git log a ref's moves even in a bare repository. Once a ref has a log, plain git adds to it too.
const keepReflogs = "core.logAllRefUpdates=true"

// plainFetch is a git fetch that writes only the refs that its refspecs name.
var plainFetch = []string{
	"fetch", "--quiet", "--no-write-fetch-head", "--no-auto-maintenance", "--no-recurse-submodules",
	"--no-tags", "--no-prune-tags", "--refmap=",
}

// trackingRefspecs returns the refspecs for Fetch. It keeps the configured refspecs that write or
// exclude remote-tracking branches. If no refspec writes such branches, it adds git's default refspec.
func trackingRefspecs(remote string, configured Settings, wanted []string) []string {
	var positive, negative []string
	for _, setting := range configured {
		_, destination, _ := strings.Cut(setting.Value, ":")
		switch {
		case strings.HasPrefix(setting.Value, "^"):
			negative = append(negative, setting.Value)
		case strings.HasPrefix(destination, Remotes):
			positive = append(positive, setting.Value)
		}
	}
	if len(positive) == 0 {
		positive = []string{"+" + Heads + "*:" + Remotes + remote + "/*"}
	}
	if !slices.ContainsFunc(positive, func(refspec string) bool { return strings.Contains(refspec, Heads+"*:") }) {
		for _, branch := range wanted { // With a star, a branch that does not exist is no error.
			positive = append(positive, "+"+Heads+branch+"*:"+Remotes+remote+"/"+branch+"*")
		}
	}
	return append(positive, negative...)
}

// FetchObjects fetches the commits of some of a remote's refs, and changes no local ref.
func (g Git) FetchObjects(ctx context.Context, remote string, refs ...string) error {
	return g.write(ctx, slices.Concat(plainFetch, []string{"--no-prune", "--", remote}, refs)...)
}
