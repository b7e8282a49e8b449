package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/activework/activework/internal/sys/problem"
)

// watchSignals returns a context that a signal cancels, with the signal as its
// cause. Under Mage the death of the parent counts as SIGTERM, because the
// outer mage does not pass that signal on.
func watchSignals(parent context.Context, underMage bool) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(parent))
	signals, brokenPipes := make(chan os.Signal, 1), make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // nohup keeps its meaning.
			signal.Notify(signals, s)
		}
	}
	// A reader that goes away, as in "aw cleanup | head", must not end us mid-step.
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	var poll <-chan time.Time
	if underMage {
		poll = time.Tick(100 * time.Millisecond)
	}
	mage := os.Getppid()
	go func() {
		for ctx.Err() == nil {
			select {
			case s := <-signals:
				number, _ := s.(syscall.Signal)
				cancel(problem.Interrupted(number))
			case <-parent.Done(): // Mage saw SIGINT first, or its time limit has passed.
				cancel(problem.Interrupted(syscall.SIGINT))
			case <-poll:
				if os.Getppid() != mage {
					cancel(problem.Interrupted(syscall.SIGTERM))
				}
			case <-ctx.Done():
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		signal.Stop(brokenPipes)
		cancel(nil)
	}
}

// watchQuit returns a context that SIGQUIT cancels too. Left to itself, that
// signal would end the process with the terminal still in raw mode.
func watchQuit(parent context.Context) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	quit := make(chan os.Signal, 1)
	signal.Notify(quit, syscall.SIGQUIT)
	go func() {
		select {
		case <-quit:
			cancel(problem.Interrupted(syscall.SIGQUIT))
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(quit)
		cancel(nil)
	}
}
