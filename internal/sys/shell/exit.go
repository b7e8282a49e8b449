package shell

import (
	"errors"
	"fmt"
	"os/exec"
)

// The shell's conventions for exit codes.
const (
	codeNotFound = 127
	// signalBase plus N is the code of a process that signal N ended.
	signalBase = 128
	lastSignal = 31
)

// Exit is a command that did not succeed.
type Exit struct {
	// Code follows the shell's convention: 128+N for signal N.
	Code int
}

func (e *Exit) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// Crashed reports whether a signal ended the command or the program it ran.
func (e *Exit) Crashed() bool { return e.Code > signalBase && e.Code <= signalBase+lastSignal }

// exitOf turns the result of running a process into nil, an Exit, or the
// error that kept it from running.
func exitOf(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return &Exit{Code: exitCode(exit.ProcessState)}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil // It succeeded, and only left its stdin unread.
	}
	return err
}
