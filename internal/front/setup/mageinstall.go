package setup

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
)

// runModuleSteps runs the commands that the magefile needs, in order.
// If one fails, the error suggests that command and those after it.
func (p *plan) runModuleSteps(ctx context.Context) error {
	if slices.ContainsFunc(p.moduleSteps, changesGitSettings) {
		p.warn("one step changes your global git settings, so the steps are left for you to run")
		return nil
	}
	for len(p.moduleSteps) > 0 {
		step := p.moduleSteps[0]
		var output bytes.Buffer
		program := shell.Program{
			Args:   append([]string{step.Command}, step.Args...),
			Dir:    p.root,
			Stdout: &output,
			Stderr: &output,
		}
		if err := program.Run(ctx); err != nil {
			const format = "the magefile is written, but a go command has failed (%v): %s"
			return problem.New(problem.Failed, problem.ExecFailed, format, err, strings.TrimSpace(output.String())).Hint(p.moduleSteps...)
		}
		p.moduleSteps = p.moduleSteps[1:]
		p.Installed = true
	}
	return nil
}

func changesGitSettings(step problem.Hint) bool { return step.Command == "git" }
