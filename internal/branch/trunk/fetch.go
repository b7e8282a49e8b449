package trunk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// FetchAndList reads the branches. It fetches first if the user asked for that, or if the configuration says so.
// Wanted names the branches to fetch even in a single-branch clone.
func FetchAndList(ctx context.Context, w *workspace.Workspace, asked bool, wanted ...string) (*Branches, error) {
	b, err := List(ctx, w)
	if err != nil || !asked && !w.Config.Fetch {
		return b, err
	}
	return b.Refetch(ctx, asked, wanted...)
}

// Refetch fetches from trunk's remote, and reads the branches again. Unless the user asked for the fetch, its
// failure is only a warning.
func (b *Branches) Refetch(ctx context.Context, asked bool, wanted ...string) (fresh *Branches, err error) {
	w, remote := b.w, b.TrunkRemote()
	if remote == "" {
		b.Fetched = true
		return b, nil
	}
	if err := b.fetchWithTrunk(ctx, remote, wanted); err != nil {
		if asked {
			return nil, err
		}
		// A fetch that only the configuration asks for must not stop someone who is offline.
		w.Log.Warn(fmt.Sprintf("going on without fetching from %s: %v", remote, errors.Unwrap(err)))
		return List(ctx, w)
	}
	if fresh, err = List(ctx, w); err != nil {
		return nil, err
	}
	fresh.Fetched = true
	return fresh, nil
}

// FetchNow fetches whatever the configuration says, and reads the branches. A failed fetch is an error.
func FetchNow(ctx context.Context, w *workspace.Workspace, wanted ...string) (*Branches, error) {
	const asked = true
	return FetchAndList(ctx, w, asked, wanted...)
}

// Fetch updates the remote-tracking branches of one remote. Wanted is as for FetchAndList.
func Fetch(ctx context.Context, w *workspace.Workspace, remote string, wanted ...string) error {
	return fetch(ctx, w, remote, wanted)
}

func fetch(ctx context.Context, w *workspace.Workspace, remote string, wanted []string, required ...string) error {
	// Concurrent fetches fail on each other's ref updates.
	turn, err := w.State.WaitTurn(ctx, state.FetchQueue, nil)
	if err == nil {
		defer turn.End()
		err = w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error { return g.Fetch(ctx, remote, wanted, required...) })
	}
	if err != nil {
		return fmt.Errorf("fetch from %s: %w", remote, err)
	}
	return nil
}

// fetchWithTrunk fetches, and notices if the remote no longer has trunk. An ordinary fetch never shows that the
// default branch was renamed, so this one names trunk, and fails without it.
func (b *Branches) fetchWithTrunk(ctx context.Context, remote string, wanted []string) error {
	followed := b.remoteBranch(remote, b.RemoteTrunk())
	wanted = append(slices.Clip(wanted), followed.Branch)
	if wasOnRemote := b.upstream != "" || b.Refs[git.Heads+b.Trunk].Upstream != ""; !wasOnRemote {
		return fetch(ctx, b.w, remote, wanted)
	}
	failure := fetch(ctx, b.w, remote, wanted, "+"+git.Heads+followed.Branch+":"+followed.Ref())
	if failure == nil || problem.Is(failure, problem.Network) || ctx.Err() != nil {
		return failure
	}

	var theirs git.Refs
	err := b.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) (err error) {
		theirs, err = g.RemoteRefs(ctx, remote, "HEAD", git.Heads+followed.Branch)
		return err
	})
	if err != nil || theirs[git.Heads+followed.Branch].OID != "" {
		return failure
	}
	if err := fetch(ctx, b.w, remote, wanted); err != nil {
		return err
	}
	successor := strings.TrimPrefix(theirs["HEAD"].Target, git.Heads)
	if successor == "" || b.w.Config.Trunk != "" || remote != b.cloneRemote {
		b.w.Log.Warn(fmt.Sprintf("%s no longer has the branch %s, so trunk gets nothing new from it", remote, followed.Branch))
		return nil
	}
	b.w.Log.Info(fmt.Sprintf("%s no longer has the branch %s: trunk is now its default branch, %s", remote, followed.Branch, successor))
	if err := b.w.Repo.SetRemoteHead(ctx, remote, successor); err != nil {
		return fmt.Errorf("note the default branch of %s: %w", remote, err)
	}
	return nil
}
