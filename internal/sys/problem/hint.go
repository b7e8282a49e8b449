package problem

// Hint is a command that the user can paste.
type Hint struct {
	// Label says when or why to run it.
	Label string
	// Command is one of our commands, or a program's name when External is set.
	Command string
	// Name is the worktree, claim, branch or rescue that Command acts on. It is
	// kept apart from Args so that it can never be spelled as a flag or a target.
	Name     string
	Args     []string
	External bool
	// Repeats marks the caller's own request with more flags. The flags that the caller gave are kept.
	Repeats bool
	// ForHolder marks a command for the holder of someone else's claim. It has no --owner.
	// With the caller's name it would fail. With the holder's name, the caller could paste it and act as the holder.
	ForHolder bool
	// ClaimOwner owns the claim that the command ends. For any other caller, the hint counts as ForHolder.
	ClaimOwner string
}

// Release suggests that a claim be released by its owner.
func Release(label, id, owner string) Hint {
	return Hint{Label: label, Command: "release", Name: id, ClaimOwner: owner}
}

// Run suggests one of our own commands.
func Run(label, command string, args ...string) Hint {
	return Hint{Label: label, Command: command, Args: args}
}

// RunOn suggests one of our own commands for the thing with this name.
func RunOn(label, command, name string, flags ...string) Hint {
	return Hint{Label: label, Command: command, Name: name, Args: flags}
}

// Again suggests that the caller repeats their request, with more flags.
func Again(label, command, name string, flags ...string) Hint {
	return Hint{Label: label, Command: command, Name: name, Args: flags, Repeats: true}
}

// Shell suggests another program.
func Shell(label, program string, args ...string) Hint {
	return Hint{Label: label, Command: program, Args: args, External: true}
}
