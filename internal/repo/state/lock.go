package state

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
)

// Holder is a command that holds, or held, the repository's lock.
type Holder struct {
	PID    int
	Caller string
	Since  time.Time
}

// Lock is the repository's lock. It serialises changes to the claims, the ledger and git's
// registry, and the creation and deletion of branches.
type Lock struct {
	// Crashed is the previous holder, if it died with the lock.
	Crashed *Holder

	held *disk.Lock
	note *os.File
}

// noteWidth is the fixed size of the note that names the holder. Overwriting
// it in place is much cheaper than truncating the file.
const noteWidth = 96

// Lock waits for the repository's lock. It gives up if one holder keeps the lock for longer
// than patience. It keeps waiting for as long as the holders keep changing.
func (s Store) Lock(ctx context.Context, caller string, patience time.Duration) (*Lock, error) {
	if err := MakeDir(s.Dir, 0o777); err != nil {
		return nil, fmt.Errorf("lock the repository: %w", err)
	}
	path := filepath.Join(s.Dir, "lock")
	note, err := disk.OpenFile(path+".holder", os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("lock the repository: %w", err)
	}
	held, err := waitWhileMoving(ctx, path, note, patience)
	if err != nil {
		return nil, errors.Join(err, note.Close())
	}
	lock := &Lock{held: held, note: note}
	if previous := readHolder(note); previous.PID != 0 {
		lock.Crashed = &previous // The old note stays until we have cleared up, in case we die too.
		return lock, nil
	}
	lock.SetHolder(caller)
	return lock, nil
}

// waitWhileMoving waits for the lock at path for as long as its holder keeps changing.
func waitWhileMoving(ctx context.Context, path string, note *os.File, patience time.Duration) (*disk.Lock, error) {
	for {
		before := readHolder(note)
		wait, cancel := context.WithTimeout(ctx, patience)
		held, err := disk.WaitLock(wait, path)
		cancel()
		timedOut := errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
		if !timedOut {
			return held, err
		}
		if readHolder(note) == before {
			return nil, timeoutError(path, before, patience)
		}
	}
}

// SetHolder writes the caller into the note as the holder. If Crashed is set, call it only after clearing up.
func (l *Lock) SetHolder(caller string) {
	l.Crashed = nil
	l.writeNote(fmt.Sprintf("%d %s %d", os.Getpid(), caller, time.Now().UnixNano()))
}

// Unlock releases the lock.
func (l *Lock) Unlock() {
	if l.Crashed == nil {
		l.writeNote("")
	}
	_ = l.note.Close()
	l.held.Unlock()
}

func (l *Lock) writeNote(note string) {
	_, _ = l.note.WriteAt(fmt.Appendf(nil, "%-*s\n", noteWidth-1, note), 0)
}

func readHolder(note *os.File) Holder {
	data := make([]byte, noteWidth)
	n, _ := note.ReadAt(data, 0)
	var holder Holder
	var since int64
	if _, err := fmt.Sscan(string(data[:n]), &holder.PID, &holder.Caller, &since); err != nil {
		return Holder{}
	}
	holder.Since = time.Unix(0, since)
	return holder
}

func timeoutError(path string, holder Holder, patience time.Duration) error {
	who := "another process"
	if holder.PID != 0 {
		who = fmt.Sprintf("process %d", holder.PID)
	}
	return problem.New(problem.Failed, problem.LockTimeout, "%s has held the lock %s for over %s", who, path, patience).
		Detail(problem.FixLabel, "let that process finish, or end it, and try again; the lock goes with it")
}
