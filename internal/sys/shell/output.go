package shell

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/activework/activework/internal/sys/disk"
)

const (
	// pipePatience bounds the wait for a pipe to close once the command has
	// ended. A process that escaped being stopped may still hold it.
	pipePatience = time.Second
	// drainTime and drainLimit bound the last read of such a pipe.
	drainTime  = 100 * time.Millisecond
	drainLimit = 1 << 20
	// pollInterval is how often a file is checked for new output.
	pollInterval = 50 * time.Millisecond
)

// relay passes a command's output on to a writer as it comes. Output that the
// writer refuses is lost, which does not fail the command.
type relay struct {
	// file is what the command writes to.
	file *os.File
	// finish passes on the rest and closes file. Call it once the command has ended.
	finish func()
}

// relayThroughPipe is for a command that leaves no process behind.
func relayThroughPipe(output io.Writer) (relay, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return relay{}, fmt.Errorf("create a pipe for the command's output: %w", err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		copyPipe(output, reader)
	}()
	finish := func() {
		_ = writer.Close()
		_ = reader.SetReadDeadline(time.Now().Add(pipePatience))
		<-done
		_ = reader.Close()
	}
	return relay{file: writer, finish: finish}, nil
}

// copyPipe copies until the pipe closes or its read deadline passes.
func copyPipe(output io.Writer, pipe *os.File) {
	_, err := io.Copy(output, pipe)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return
	}
	// A slow writer may have used up the time while the pipe still held output.
	_ = pipe.SetReadDeadline(time.Now().Add(drainTime))
	rest, _ := io.ReadAll(io.LimitReader(pipe, drainLimit))
	_, _ = output.Write(rest)
}

// relayThroughFile is for a hook, which may leave a server running. With a pipe, the server's
// writes would fail once we exit. With our own output, the server would keep our caller waiting.
func relayThroughFile(output io.Writer) (relay, error) {
	file, err := disk.CreateUnnamed("aw-hook-")
	if err != nil {
		return relay{}, fmt.Errorf("create a file for the command's output: %w", err)
	}
	stop := make(chan struct{})
	done := make(chan struct{})
	go func() {
		defer close(done)
		followFile(output, file, stop)
	}()
	finish := func() {
		close(stop)
		<-done
		_ = file.Close()
	}
	return relay{file: file, finish: finish}, nil
}

// followFile copies whatever is added to file. When stop is closed, it copies once more and returns.
func followFile(output io.Writer, file *os.File, stop <-chan struct{}) {
	var offset int64
	copyNew := func() {
		info, err := file.Stat()
		if err != nil {
			return
		}
		copied, _ := io.Copy(output, io.NewSectionReader(file, offset, info.Size()-offset))
		offset += copied
	}
	for {
		select {
		case <-stop:
			copyNew()
			return
		case <-time.After(pollInterval):
			copyNew()
		}
	}
}
