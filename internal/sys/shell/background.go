package shell

// StartAndForget starts the command in a session of its own, and does not wait for it. It may outlive this process.
// It has no input, and its output is dropped.
func (c Command) StartAndForget() error {
	cmd := shellCommand(c.Line)
	cmd.Dir = c.Dir
	cmd.Env = environment(c.Dir, c.Env)
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // This only keeps it from becoming a zombie.
	return nil
}
