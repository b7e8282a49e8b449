package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/sys/disk"
)

// Limits say which checkpoints a collection drops.
type Limits struct {
	// Due picks from the checkpoints of one series, which are newest first. It may be nil.
	Due func(series *Series, list []Checkpoint) []Checkpoint
	// Budget, if set, is how many bytes the checkpoints may take.
	Budget *int64
}

func (l Limits) dueIn(series *Series) []Checkpoint {
	if l.Due == nil {
		return nil
	}
	list, _ := series.List() // Taking stock fails on a record that cannot be read.
	return l.Due(series, list)
}

// Collected is what a collection did.
type Collected struct {
	Dropped int
	// Freed is in bytes.
	Freed int64
}

// Collect drops the checkpoints that are due, and then the oldest that are over the budget.
// It deletes the chunks and releases the holds that no checkpoint needs any more.
func (s Store) Collect(ctx context.Context, limits Limits) (Collected, error) {
	var done Collected
	err := s.alone(ctx, func(all []*Series) error {
		drop := func(series *Series, saved Checkpoint) error {
			done.Dropped++
			return disk.Remove(series.recordPath(saved.ID))
		}
		for _, series := range all {
			for _, saved := range limits.dueIn(series) {
				if err := drop(series, saved); err != nil {
					return err
				}
			}
		}
		s.step("checkpoints dropped")
		stock, err := s.takeStock(all)
		if err != nil {
			return err
		}
		s.step("stock taken")
		if limits.Budget != nil {
			for _, item := range stock.dropUntil(*limits.Budget) {
				if err := drop(item.series, item.Checkpoint); err != nil {
					return err
				}
			}
		}
		done.Freed, err = chunksIn(s.Dir()).Collect(func(id chunks.ID) bool { return stock.users[id] > 0 })
		if err != nil {
			return fmt.Errorf("delete the unused chunks: %w", err)
		}
		s.step("chunks collected")
		s.noteSize(stock.size)
		for _, series := range all {
			err = errors.Join(err, series.sweep())
		}
		return errors.Join(err, s.releaseHolds(ctx, stock.labels()))
	})
	return done, err
}

// Forecast returns what Collect would do. It changes nothing.
func (s Store) Forecast(limits Limits) (Collected, error) {
	all, err := s.AllSeries()
	if err != nil {
		return Collected{}, err
	}
	stock, err := s.takeStock(all)
	if err != nil {
		return Collected{}, err
	}
	isDue := map[string]bool{}
	for _, series := range all {
		for _, saved := range limits.dueIn(series) {
			isDue[saved.ID] = true
		}
	}
	before := stock.size
	dropped := stock.drop(func(item stockItem) bool { return isDue[item.ID] })
	if limits.Budget != nil {
		dropped = append(dropped, stock.dropUntil(*limits.Budget)...)
	}
	return Collected{Dropped: len(dropped), Freed: before - stock.size}, nil
}

// stock is every checkpoint, and the chunks that they use.
type stock struct {
	// items is oldest first.
	items []stockItem
	// users counts the uses of each chunk, and sizes has the size of each.
	users map[chunks.ID]int
	sizes map[chunks.ID]int64
	// size is the total of the chunks that are used.
	size int64
}

type stockItem struct {
	Checkpoint
	series *Series
	chunks []chunks.ID
	// exempt is set if it never goes for space.
	exempt bool
}

// takeStock fails if any record cannot be read, because nobody knows which chunks that checkpoint needs.
func (s Store) takeStock(all []*Series) (*stock, error) {
	sizes, err := chunksIn(s.Dir()).Sizes()
	if err != nil {
		return nil, fmt.Errorf("list the chunks: %w", err)
	}
	found := &stock{users: map[chunks.ID]int{}, sizes: sizes}
	now := time.Now()
	for _, series := range all {
		list, unreadable := series.List()
		if len(unreadable) > 0 {
			return nil, errors.Join(unreadable...)
		}
		at := series.Cursor()
		for i, saved := range list {
			item := stockItem{Checkpoint: saved, series: series, chunks: slices.Clone(saved.Delta)}
			isCurrent := saved.ID == at.Next || saved.ID == at.Restored && at.Newest == list[0].ID
			item.exempt = i == 0 || isCurrent || saved.HasMessage || saved.wasRecentlyEndangered(now)
			d, err := series.loadDelta(saved)
			switch {
			case err == nil:
				for _, content := range d.Contents {
					item.chunks = append(item.chunks, content...)
				}
			case !errors.Is(err, chunks.ErrDamaged): // Without its list of files, a checkpoint has no use for their chunks.
				return nil, err
			}
			found.add(item)
		}
	}
	slices.SortFunc(found.items, func(a, b stockItem) int { return cmp.Compare(a.ID, b.ID) })
	return found, nil
}

func (s *stock) add(item stockItem) {
	s.items = append(s.items, item)
	for _, id := range item.chunks {
		if s.users[id]++; s.users[id] == 1 {
			s.size += s.sizes[id]
		}
	}
}

// dropUntil takes the oldest checkpoints out of the stock until it fits a budget, and returns them.
// If the exempt checkpoints alone are larger, dropping the rest cannot help. The rest then keep a tenth of the budget.
func (s *stock) dropUntil(budget int64) []stockItem {
	exempt := &stock{users: map[chunks.ID]int{}, sizes: s.sizes}
	for _, item := range s.items {
		if item.exempt {
			exempt.add(item)
		}
	}
	if exempt.size > budget {
		budget = exempt.size + budget/10
	}
	return s.drop(func(item stockItem) bool { return !item.exempt && s.size > budget })
}

// drop takes checkpoints out of the stock, oldest first, and returns them.
func (s *stock) drop(goes func(stockItem) bool) []stockItem {
	var dropped, kept []stockItem
	for _, item := range s.items {
		if !goes(item) {
			kept = append(kept, item)
			continue
		}
		dropped = append(dropped, item)
		for _, id := range item.chunks {
			if s.users[id]--; s.users[id] == 0 {
				s.size -= s.sizes[id]
			}
		}
	}
	s.items = kept
	return dropped
}

func (s *stock) labels() map[hold.Label]bool {
	labels := map[hold.Label]bool{}
	for _, item := range s.items {
		labels[item.Label()] = true
	}
	return labels
}

// sweep deletes what a crash has left in a series, and the whole series if it has no checkpoints.
func (s *Series) sweep() error {
	ids, err := s.ids()
	if err != nil {
		return err
	}
	names, err := disk.List(s.dir())
	for _, name := range names {
		if len(ids) == 0 || strings.HasPrefix(name, disk.TempPrefix) {
			err = errors.Join(err, disk.Remove(s.file(name)))
		}
	}
	_ = os.Remove(s.dir()) // This fails unless it is empty.
	return err
}
