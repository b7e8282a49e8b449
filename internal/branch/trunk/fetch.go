package trunk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// FetchAndList reads the branches. It fetches first if the user asked for that, or if the configuration says so.
// Wanted names the branches to fetch even in a single-branch clone.
func FetchAndList(ctx context.Context, w *workspace.Workspace, asked bool, wanted ...string) (*Branches, error) {
	b, err := List(ctx, w)
	if err != nil || !asked && !w.Config.Fetch {
		return b, err
	}
	remote, err := b.RemoteToUse(ctx)
	if err != nil || remote == "" {
		b.Fetched = true
		return b, err
	}
	if err := b.fetchWithTrunk(ctx, remote, wanted); err != nil {
		if asked {
			return nil, err
		}
		// A fetch that only the configuration asks for must not stop someone who is offline.
		w.Log.Warn(fmt.Sprintf("going on without fetching from %s: %v", remote, errors.Unwrap(err)))
		return List(ctx, w)
	}
	if b, err = List(ctx, w); err != nil {
		return nil, err
	}
	b.Fetched = true
	return b, nil
}

// FetchNow fetches whatever the configuration says, and reads the branches. A failed fetch is an error.
func FetchNow(ctx context.Context, w *workspace.Workspace, wanted ...string) (*Branches, error) {
	const asked = true
	return FetchAndList(ctx, w, asked, wanted...)
}

// RemoteToUse returns trunk's remote, or else the first remote. It returns "" if there is no remote.
func (b *Branches) RemoteToUse(ctx context.Context) (string, error) {
	remotes, err := b.w.Repo.RemoteNames(ctx)
	if err != nil || len(remotes) == 0 {
		return "", err
	}
	if slices.Contains(remotes, b.Remote) {
		return b.Remote, nil
	}
	return remotes[0], nil
}

// Fetch updates the remote-tracking branches of one remote. Wanted is as for FetchAndList.
func Fetch(ctx context.Context, w *workspace.Workspace, remote string, wanted ...string) error {
	// Concurrent fetches fail on each other's ref updates.
	turn, err := w.State.WaitTurn(ctx, state.FetchQueue, nil)
	if err == nil {
		defer turn.End()
		err = w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error { return g.Fetch(ctx, remote, wanted) })
	}
	if err != nil {
		return fmt.Errorf("fetch from %s: %w", remote, err)
	}
	return nil
}

// fetchWithTrunk fetches, and meanwhile asks whether the remote still has trunk.
// A fetch alone never shows that the default branch was renamed.
func (b *Branches) fetchWithTrunk(ctx context.Context, remote string, wanted []string) error {
	followed := b.RemoteTrunk()
	var theirs git.Refs
	var asking errgroup.Group
	asking.Go(func() error {
		return b.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) (err error) {
			theirs, err = g.RemoteRefs(ctx, remote, "HEAD", git.Heads+followed)
			return err
		})
	})
	fetchErr := Fetch(ctx, b.w, remote, append(wanted, followed)...)
	askErr := asking.Wait()
	if fetchErr != nil {
		return fetchErr
	}
	if askErr != nil {
		return fmt.Errorf("ask %s for its default branch: %w", remote, askErr)
	}
	successor := strings.TrimPrefix(theirs["HEAD"].Target, git.Heads)
	wasOnRemote := b.upstream != "" || b.Refs[git.Heads+b.Trunk].Upstream != ""
	switch {
	case theirs[git.Heads+followed].OID != "" || !wasOnRemote: // Trunk has not gone from the remote.
	case successor == "" || b.w.Config.Trunk != "" || remote != b.cloneRemote:
		b.w.Log.Warn(fmt.Sprintf("%s no longer has the branch %s, so trunk gets nothing new from it", remote, followed))
	default:
		b.w.Log.Info(fmt.Sprintf("%s no longer has the branch %s: trunk is now its default branch, %s", remote, followed, successor))
		if err := b.w.Repo.SetRemoteHead(ctx, remote, successor); err != nil {
			return fmt.Errorf("note the default branch of %s: %w", remote, err)
		}
	}
	return nil
}
