package spare

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/shell"
)

// Order describes a spare to make.
type Order struct {
	Commit string
	Recipe Recipe
	// Prepare runs the recipe's command, if it has one, in the new checkout.
	Prepare func(context.Context, *Spare) error
}

// Make adds a spare to the pool. The error is an *Unmovable if the prepare command made something that
// would break in another folder. The caller must have its turn in the queue for spares.
func (p Pool) Make(ctx context.Context, order Order) error {
	s := &Spare{ID: state.NewID(), pool: p, Record: Record{Commit: order.Commit, Recipe: order.Recipe, Beside: p.Beside}}
	if err := state.MakeDir(s.dir(), 0o777); err != nil {
		return fmt.Errorf("create the folder for a spare: %w", err)
	}
	leased, err := lease.Wait(ctx, s.file("lock"))
	if err != nil {
		return err
	}
	defer leased.Release()
	if err := s.save(); err != nil {
		return err
	}
	p.Step("spare recorded")
	if err := s.build(ctx, order); err != nil {
		return errors.Join(err, s.abandon(context.WithoutCancel(ctx)))
	}
	p.Step("spare sealed")
	return nil
}

func (s *Spare) build(ctx context.Context, order Order) error {
	if err := s.checkOut(ctx); err != nil {
		return fmt.Errorf("check a spare out: %w", err)
	}
	s.pool.Step("spare checked out")
	if s.Recipe.Prepare != "" {
		if err := s.prepare(ctx, order); err != nil {
			return err
		}
		s.pool.Step("spare prepared")
	}
	if err := s.refreshIndexNextSecond(ctx); err != nil {
		return fmt.Errorf("refresh a spare's index: %w", err)
	}
	sealed, err := s.stamp()
	if err != nil {
		return fmt.Errorf("record the state of a spare's files: %w", err)
	}
	return s.writeSeal(ctx, sealed)
}

func (s *Spare) checkOut(ctx context.Context) error {
	if err := s.pool.Repo.AddUnregistered(ctx, s.admin(), s.Path(), s.Commit); err != nil {
		return err
	}
	rules, err := s.pool.Repo.CheckoutRules(ctx, s.admin())
	if err != nil {
		return err
	}
	if rules != s.Recipe.Rules {
		return errors.New("git's settings for it differ from the main checkout's")
	}
	stopWatching := context.AfterFunc(ctx, func() { shell.Stop(ctx, 0, s.Mark()) })
	defer stopWatching()
	err = s.git().Populate(ctx)
	return errors.Join(context.Cause(ctx), err)
}

func (s *Spare) prepare(ctx context.Context, order Order) (err error) {
	if s.Reads, err = s.classifyPrepare(ctx); err != nil {
		return err
	}
	if err := s.save(); err != nil {
		return err
	}
	err = order.Prepare(ctx, s)
	shell.Stop(ctx, 0, s.Mark()) // A process that prepare left running would end up in someone's worktree.
	if err != nil {
		return err
	}
	return s.checkMovable(ctx)
}

// smallIndex is the size in bytes up to which an index has so few files that git can read them all in a moment.
const smallIndex = 16 << 10

// refreshIndexNextSecond waits for the next second and writes the index again. Git does not trust the time of a
// file that is as new as the index, so it would otherwise read every file when the spare is taken.
func (s *Spare) refreshIndexNextSecond(ctx context.Context) error {
	index, err := os.Stat(s.file("git/index"))
	if err != nil || index.Size() <= smallIndex {
		return err
	}
	nextSecond := index.ModTime().Truncate(time.Second).Add(time.Second)
	const clockTick = 20 * time.Millisecond
	time.Sleep(min(time.Until(nextSecond), time.Second) + clockTick)
	return s.git().RefreshIndex(ctx)
}

// abandon deletes a spare that could not be finished. We have had its lease from the start, so its
// files are our own. It stays only if another process has entered it.
func (s *Spare) abandon(ctx context.Context) error {
	shell.Stop(ctx, 0, s.Mark())
	if err := s.replacePathInRepo(ctx); err != nil {
		return err
	}
	if why := s.reasonIfInUse(ctx); why != nil {
		return s.keep(why)
	}
	return s.delete()
}
