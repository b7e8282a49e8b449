// Package share publishes this clone's claims and finished tasks on the board that a team shares
// through its remote. Each change is a commit on top of the board's last commit. The remote accepts
// only one such push, and that decides a race between two clones.
//
// Changes are not queued. Each exchange compares the board with the claims and tasks as they are here,
// so the next exchange repairs whatever a crash or an outage has left.
//
// The commands of one clone take turns at the remote. Only a run of work --push pushes branches, and
// it gives up its turn during that push. The board's commits are kept in the annex, a small git
// directory apart from the user's objects.
//
// Start reading at Ask, then at exchange.run and exchange.plan.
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

// These limit one fetch or push. Send has the shorter limit, because its command has already done its work.
const (
	askLimit  = 30 * time.Second
	sendLimit = 10 * time.Second
)

// Want is a claim that a command asks for, or one that it wants ended.
type Want struct {
	Entry board.Entry `json:"entry"`
	// Force ends another clone's claim of that name, and accepts conflicts of scope.
	Force bool `json:"force,omitempty"`
	// Inherit fills in what the entry lacks from the last claim of its name.
	Inherit bool `json:"inherit,omitempty"`
	// ReleaseOnly claims nothing. With Force it ends the other clone's claim, and without Force it only looks
	// that claim up.
	ReleaseOnly bool `json:"only_free,omitempty"`
	// Hash identifies the version of a task's spec, if the task must run only once. Retry is the id of a
	// failed run to repeat.
	Hash  string `json:"hash,omitempty"`
	Retry string `json:"retry,omitempty"`
}

// Answer is what the remote has said to a Want.
type Answer struct {
	Granted bool `json:"granted,omitempty"`
	// Entry is the claim as it was published.
	Entry board.Entry `json:"entry"`
	// Rivals are the other clones' claims that conflict with it. If it was granted all the same, Force overruled them.
	Rivals []board.Entry `json:"rivals,omitempty"`
	// Earlier is the claim whose work this claim continues, or nil.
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

// Close ends the reservation. If the claim has not been written by now, the next exchange takes it off the board.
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

// ask stores a request, calls send, and returns the stored answer.
func ask(w *workspace.Workspace, want Want, send func(ours *request) error) (*Reservation, error) {
	holder, err := w.Board().Holder()
	if err != nil {
		return nil, err
	}
	want.Entry.Holder = holder
	ours, err := submit(w, want)
	if err != nil {
		return nil, err
	}
	err = send(ours)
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
	if err := SendOrFail(ctx, w); err != nil {
		w.Log.Warn("other machines do not see this yet: "+problem.Summary(err), problem.Run("the next command that reaches the remote sends it, such as", "status", "--fetch"))
	}
}

// SendOrFail is Send with its failure as an error, and with more time.
func SendOrFail(ctx context.Context, w *workspace.Workspace) error {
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

// WasLeftForLater reports whether SendLater has been called. It clears the mark, so only one
// background process gets true.
func WasLeftForLater(w *workspace.Workspace) bool { return w.SharesClaims() && later(w).Clear() }

func later(w *workspace.Workspace) state.Mark {
	return state.MarkAt(filepath.Join(w.Board().Dir, "later"))
}

// Refresh fetches the board, and publishes what the board lacks. A failed push is only a warning,
// since this clone may have no right to push.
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

// Probe finds out whether this clone can read and write the board. It makes a test push, unless the
// remote accepted the last push.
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
