// Package share keeps this clone's claims and finished tasks on the board that a
// team shares through its remote. The remote decides: a change is a push of a
// child commit, which it takes only from whoever has seen its newest one.
//
// Nothing is queued to be sent. Each exchange compares the board with the claims
// and tasks as they are here, so whatever a crash or an outage has left is mended by the next.
//
// The commands of one clone take turns at the remote. Only a run of work --push
// pushes branches, and it gives up its turn while it waits for one.
package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// Limits on one use of the network. A command whose own work is done waits least.
const (
	takeLimit = 30 * time.Second
	sendLimit = 10 * time.Second
)

// Want is a claim that a command asks for, or one that it wants ended.
type Want struct {
	Entry board.Entry `json:"entry"`
	// Force ends another clone's claim of that name, and accepts conflicts of scope.
	Force bool `json:"force,omitempty"`
	// Inherit fills in what the entry lacks from the last claim of its name.
	Inherit bool `json:"inherit,omitempty"`
	// OnlyFree takes nothing. It ends the other clone's claim, if that is forced.
	OnlyFree bool `json:"only_free,omitempty"`
	// Hash is that of a task's spec, if it is to run only once. Retry is a failed run of it that does not count.
	Hash  string `json:"hash,omitempty"`
	Retry string `json:"retry,omitempty"`
}

// Answer is what the remote has said to a Want.
type Answer struct {
	Granted bool `json:"granted,omitempty"`
	// Entry is the claim as it was published.
	Entry board.Entry `json:"entry"`
	// Rivals are the claims that have stood in its way, or that force has overruled.
	Rivals []board.Entry `json:"rivals,omitempty"`
	// Earlier is the claim whose work it goes on with, if any.
	Earlier *board.Entry `json:"earlier,omitempty"`
	// Done is set if the task has been run already.
	Done *board.Task `json:"done,omitempty"`
	// Failure says why the remote did not decide, and Code is its code.
	Failure string       `json:"failure,omitempty"`
	Code    problem.Code `json:"code,omitempty"`
}

// Reservation keeps a granted claim on the board until it has been written here.
type Reservation struct {
	Answer
	request *request
}

// Close ends the reservation. If the claim has not been written by now, the next exchange gives it back.
func (r *Reservation) Close() { r.request.withdraw() }

// Ask asks the remote for a claim. Commands that wait together on this machine share one push.
func Ask(ctx context.Context, w *workspace.Workspace, want Want) (*Reservation, error) {
	return ask(w, want, func(ours *request) error {
		return withTurn(ctx, w, func(x *exchange) error {
			if answered, err := ours.reload(); answered || err != nil {
				return err
			}
			return x.run(ctx)
		})
	})
}

// ask leaves a request, and returns the answer that it has after talk has ended.
func ask(w *workspace.Workspace, want Want, talk func(ours *request) error) (*Reservation, error) {
	holder, err := w.Board().Holder()
	if err != nil {
		return nil, err
	}
	want.Entry.Holder = holder
	ours, err := submit(w, want)
	if err != nil {
		return nil, err
	}
	err = talk(ours)
	answered, _ := ours.reload()
	if answered && ours.Answer.Failure == "" {
		w.Step("remote answered")
		return &Reservation{Answer: *ours.Answer, request: ours}, nil
	}
	ours.withdraw()
	if err == nil && answered {
		err = problem.New(problem.Failed, ours.Answer.Code, "%s", ours.Answer.Failure)
	}
	return nil, cmp.Or(err, errors.New("the request for the claim was lost"))
}

// Send publishes what has changed here, if anything has. The command's own work is done, so a failure is only a warning.
func Send(ctx context.Context, w *workspace.Workspace) {
	if !w.SharesClaims() {
		return
	}
	if ctx.Err() != nil {
		SendLater(ctx, w)
		return
	}
	limit := cmp.Or(w.NetworkTimeout, sendLimit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("there was no answer within %s", limit))
	defer cancel()
	if err := Deliver(ctx, w); err != nil {
		w.Log.Warn("other machines do not see this yet: "+problem.Summary(err), problem.Run("the next command that reaches the remote sends it, such as", "status", "--fetch"))
	}
}

// Deliver is Send with its failure as an error, and with more time.
func Deliver(ctx context.Context, w *workspace.Workspace) error {
	return withTurn(ctx, w, func(x *exchange) error { return x.run(ctx) })
}

// SendLater has a background process publish what has changed here.
func SendLater(ctx context.Context, w *workspace.Workspace) {
	if !w.SharesClaims() || w.StartReaper == nil {
		return
	}
	_, err := later(w).Set()
	if err == nil {
		err = w.StartReaper(context.WithoutCancel(ctx), w.Repo.Root)
	}
	if err != nil {
		w.Log.Warn(err.Error())
	}
}

// WasLeftForLater reports, to one background process, that SendLater has been called.
func WasLeftForLater(w *workspace.Workspace) bool { return w.SharesClaims() && later(w).Take() }

func later(w *workspace.Workspace) state.Mark {
	return state.MarkAt(filepath.Join(w.Board().Dir, "later"))
}

// Refresh fetches the board, and publishes what that lacks. Only the first must work, since a clone may be one that can only read.
func Refresh(ctx context.Context, w *workspace.Workspace) error {
	if !w.SharesClaims() {
		return nil
	}
	return withTurn(ctx, w, func(x *exchange) error {
		if err := x.fetch(ctx); err != nil {
			return err
		}
		if err := x.run(ctx); err != nil && ctx.Err() == nil {
			w.Log.Warn("other machines do not see this one's claims yet: "+problem.Summary(err), problem.Run("details", "doctor"))
		}
		return context.Cause(ctx)
	})
}

// Probe finds out whether this clone can read and write the board. Unless its last push was taken, it makes one.
func Probe(ctx context.Context, w *workspace.Workspace) (readErr, writeErr error) {
	readErr = withTurn(ctx, w, func(x *exchange) error {
		if err := x.fetch(ctx); err != nil {
			return err
		}
		x.mustPush = !x.copy.Accepted
		x.quiet = true
		writeErr = x.run(ctx)
		return nil
	})
	return readErr, writeErr
}

// withTurn calls do once no other command of this clone is talking to the remote about claims.
func withTurn(ctx context.Context, w *workspace.Workspace, do func(*exchange) error) error {
	x := &exchange{w: w, store: w.Board()}
	defer x.endTurn()
	if err := x.takeTurn(ctx); err != nil {
		return err
	}
	clearDeadOutboxes(w)
	return do(x)
}

// takeTurn waits in this clone's queue, and reads the copy that the last command has left.
func (x *exchange) takeTurn(ctx context.Context) (err error) {
	if x.turn, err = x.w.State.WaitTurn(ctx, state.ShareQueue, nil); err != nil {
		return err
	}
	if x.holder, err = x.store.Holder(); err != nil {
		return err
	}
	x.fresh = false
	x.copy, err = x.store.Load()
	return err
}

func (x *exchange) endTurn() {
	if x.turn != nil {
		x.turn.End()
		x.turn = nil
	}
}
