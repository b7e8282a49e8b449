package merge

import (
	"context"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// Forecast is the state of a dry run. It lets each branch be merged on top of the branches before it.
type Forecast struct {
	quarantine *git.Quarantine
	// trunk is the commit that trunk would be at. It is "" until a branch has landed.
	trunk string
	// tips are the commits of the branches that have landed.
	tips []string
	// carried lists the parent branches that have landed along with them.
	carried []string
}

// NewForecast begins a dry run, which must be closed.
func NewForecast(w *workspace.Workspace) (*Forecast, error) {
	quarantine, err := w.Repo.Quarantined()
	return &Forecast{quarantine: quarantine}, err
}

// Close deletes the objects that the dry run has made.
func (f *Forecast) Close() { f.quarantine.Close() }

// contains reports whether a commit has reached trunk in the dry run.
func (f *Forecast) contains(ctx context.Context, commit string) bool {
	if f.trunk == "" {
		return false
	}
	found, _ := f.quarantine.IsAncestor(ctx, commit, f.trunk) // An error counts as no. The merge then reports it.
	return found
}

// forecastAdvance is advance for a dry run. It checks that trunk's checkout could move, and records the commit so
// that the next branch builds on it.
func (l *landing) forecastAdvance(ctx context.Context, commit string) error {
	if err := l.checkCanAdvance(ctx, commit); err != nil {
		return err
	}
	l.Forecast.trunk = commit
	l.Forecast.tips = append(l.Forecast.tips, l.Tip)
	l.Forecast.carried = append(l.Forecast.carried, l.carried...)
	return nil
}
