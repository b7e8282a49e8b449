package trunk

import (
	"context"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/workspace"
)

// FetchAndList reads the branches, after fetching if the caller asked for that
// or the configuration does.
func FetchAndList(ctx context.Context, w *workspace.Workspace, asked bool) (*Branches, error) {
	b, err := List(ctx, w)
	if err != nil || !asked && !w.Config.Fetch {
		return b, err
	}
	remote, err := b.remoteToFetch(ctx)
	if err != nil || remote == "" {
		return b, err
	}
	if err := fetch(ctx, w, remote); err != nil {
		if asked {
			return nil, fmt.Errorf("fetch from %s: %w", remote, err)
		}
		// A standing setting must not stop offline work.
		w.Log.Warn(fmt.Sprintf("going on without fetching from %s: %v", remote, err))
	}
	return List(ctx, w)
}

// remoteToFetch returns trunk's remote, or else the first one, or else "".
func (b *Branches) remoteToFetch(ctx context.Context) (string, error) {
	urls, err := b.w.Repo.Config(ctx, `^remote\..*\.url$`)
	if err != nil || len(urls) == 0 {
		return "", err
	}
	if urls.Get("remote."+b.Remote+".url") != "" {
		return b.Remote, nil
	}
	return strings.TrimSuffix(strings.TrimPrefix(urls[0].Key, "remote."), ".url"), nil
}

func fetch(ctx context.Context, w *workspace.Workspace, remote string) error {
	// Concurrent fetches fail on each other's ref updates.
	queue, err := w.State.Queue(ctx, "fetch", nil)
	if err != nil {
		return err
	}
	defer queue.Unlock()
	g, done := workspace.Interruptible(ctx, w.Repo.Git)
	defer done()
	return g.Fetch(ctx, remote)
}
