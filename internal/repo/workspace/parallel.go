package workspace

import (
	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/sys/cores"
)

// InParallel calls do for each item, a few at a time.
func InParallel[T any](items []T, do func(T)) {
	if len(items) > 1 {
		cores.AllowForWaiting()
	}
	var group errgroup.Group
	group.SetLimit(cores.Count + 1)
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait()
}
