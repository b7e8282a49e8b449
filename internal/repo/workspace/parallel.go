package workspace

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// InParallel calls do for each item, a few at a time.
func InParallel[T any](items []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for _, item := range items {
		group.Go(func() error {
			do(item)
			return nil
		})
	}
	_ = group.Wait()
}
