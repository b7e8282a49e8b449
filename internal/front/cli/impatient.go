package cli

import (
	"bytes"
	"io"
	"sync/atomic"
	"time"
)

// impatient is an output that gives up on a blocked write once a signal has come,
// so that a reader who has stopped reading cannot delay the clean-up.
type impatient struct {
	io.Writer
	interrupted <-chan struct{}
	abandoned   atomic.Bool
}

func (w *impatient) Write(data []byte) (int, error) {
	if w.abandoned.Load() {
		return len(data), nil
	}
	data, written := bytes.Clone(data), make(chan error, 1)
	go func() {
		_, err := w.Writer.Write(data)
		written <- err
	}()
	select {
	case err := <-written:
		return len(data), err
	case <-w.interrupted:
	}
	select {
	case err := <-written:
		return len(data), err
	case <-time.After(300 * time.Millisecond):
		w.abandoned.Store(true)
		return len(data), nil
	}
}
