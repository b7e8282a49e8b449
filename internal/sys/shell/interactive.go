package shell

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// ArgsFor returns the program and the arguments that run a command line in the shell.
func ArgsFor(line string) []string { return shellCommand(line).Args }

// RunInteractive runs the program on our terminal, and waits for as long as it runs. It calls started with the pid.
// Ctrl-C is left to the program, which gets it from the terminal. SIGTERM and SIGHUP are passed on.
func (p Program) RunInteractive(started func(pid int)) error {
	cmd, err := p.command(context.Background())
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return err
	}
	started(cmd.Process.Pid)

	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			return exitOf(err)
		case got := <-signals:
			if got == syscall.SIGTERM || got == syscall.SIGHUP {
				_ = cmd.Process.Signal(got) // It may have just ended.
			}
		}
	}
}
