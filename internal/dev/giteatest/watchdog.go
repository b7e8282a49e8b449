package giteatest

import (
	"io"
	"os"
	"os/exec"
	"strconv"
)

// watchdog kills a process if the tests end without cleaning up, as they do after a panic or a timeout.
// It is a shell that reads from a pipe, which closes when the tests end.
type watchdog struct {
	shell *exec.Cmd
	pipe  io.Writer
}

func watch(process *os.Process) (*watchdog, error) {
	shell := exec.Command("sh", "-c", `read -r dismissed || kill -9 "$1"`, "watchdog", strconv.Itoa(process.Pid))
	pipe, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	return &watchdog{shell: shell, pipe: pipe}, nil
}

// dismiss ends the watchdog, and leaves the process alone.
func (w *watchdog) dismiss() {
	_, _ = io.WriteString(w.pipe, "\n") // If this fails, it has ended already.
	_ = w.shell.Wait()
}
