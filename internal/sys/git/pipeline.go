package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/bitfield/script"

	"github.com/activework/activework/internal/sys/cores"
)

// call is one run of git.
type call struct {
	args   []string
	config []string
	stdin  string
	// input, if set, is read in place of stdin.
	input io.Reader
	// writes marks a call that changes the repository. It is never cancelled,
	// since SIGKILL would leave git's lock files behind.
	writes bool
}

// pipeline is one or more git commands, and the filters between and after them.
// Its stages share the first one's environment and settings.
type pipeline struct {
	*script.Pipe
	ctx     context.Context
	program string
	// options come before the arguments of each git stage.
	options []string
	// command names the last git stage.
	command string
	stderr  errorOutput
	// outputs holds the output of every stage but the last.
	outputs []io.Reader
	// earlier returns the failures of the git stages before the last one.
	earlier []func() error
	// warnings is what git wrote to stderr, once the pipeline has ended.
	warnings string
}

// hookless lists the commands that write, and never run a hook.
var hookless = []string{"config", "hash-object", "mktree", "commit-tree", "unpack-objects"}

// commandLine returns the options that go before git's command, and git's environment.
func (g Git) commandLine(c call) (options, env []string) {
	options = []string{"-C", g.dir}
	env = append(Environ(), "GIT_TERMINAL_PROMPT=0")
	if g.bare {
		options = append(options, "--git-dir="+g.dir)
	}
	if !c.writes {
		options = append(options, "-c", ProbeMark)
		env = append(env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "LC_ALL=C")
	}
	return options, append(env, g.env...)
}

// start begins a pipeline with c.
func (g Git) start(ctx context.Context, c call) *pipeline {
	options, env := g.commandLine(c)
	p := &pipeline{ctx: ctx, program: g.program, options: options, stderr: new(memoryOutput)}
	if c.writes {
		p.ctx = context.WithoutCancel(ctx)
	}
	settings := slices.Concat(g.settings, c.config)
	switch {
	case !c.writes || slices.Contains(hookless, c.args[0]):
	case slices.Contains(settings, noHooks):
		settings = append(settings, g.configuredHooksOff(ctx)...)
	default:
		p.stderr = newFileOutput()
	}
	for _, setting := range settings {
		p.options = append(p.options, "-c", setting)
	}
	input := cmp.Or(c.input, io.Reader(strings.NewReader(c.stdin)))
	p.Pipe = script.NewPipe().WithReader(input).WithContext(p.ctx).WithEnv(env).WithStderr(p.stderr.writer())
	p.addGit(c.args)
	return p
}

func (p *pipeline) addGit(args []string) {
	p.command = args[0]
	p.ExecCommand(p.program, slices.Concat(p.options, args)...)
}

// through adds one of script's filters.
func (p *pipeline) through(filter func(*script.Pipe) *script.Pipe) *pipeline {
	p.outputs = append(p.outputs, p.Reader)
	filter(p.Pipe)
	return p
}

// into feeds the output so far to another git command.
func (p *pipeline) into(args ...string) *pipeline {
	cores.AllowForWaiting()
	// A pipe keeps only its latest error, so the next command's exit code could hide
	// a failure of this command. The filter notes that failure before the next command sees the end of its input.
	command := p.command
	failure := p.Error()
	var noted error
	p.through(func(pipe *script.Pipe) *script.Pipe {
		return pipe.Filter(func(r io.Reader, w io.Writer) error {
			_, err := io.Copy(w, r)
			noted = pipe.Error()
			return err
		})
	})
	p.earlier = append(p.earlier, func() error {
		if failure == nil {
			failure = noted
		}
		return p.describe(command, failure)
	})
	p.outputs = append(p.outputs, p.Reader)
	p.addGit(args)
	return p
}

// consume hands the output to read, and waits for every stage to end.
func (p *pipeline) consume(read func(io.Reader) error) error {
	readErr := read(p.Reader)
	// Reading each stage's output to its end is how we wait for that stage.
	_, _ = io.Copy(io.Discard, p.Reader)
	for _, output := range slices.Backward(p.outputs) {
		_, _ = io.Copy(io.Discard, output)
	}
	p.warnings = p.stderr.finish()
	for _, failure := range p.earlier {
		err := failure()
		if saidNo(err) {
			return errors.New(err.Error()) // Only the last stage's exit code is an answer.
		}
		if err != nil {
			return err
		}
	}
	if err := p.describe(p.command, p.Error()); err != nil {
		return err
	}
	return readErr
}

// describe turns the error of a process into an *Error.
func (p *pipeline) describe(command string, err error) error {
	if err == nil {
		return nil
	}
	if p.ctx.Err() != nil {
		return context.Cause(p.ctx)
	}
	failure := &Error{
		Command: command, Code: -1, Err: err,
		Stderr: strings.TrimSpace(p.warnings),
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failure.Code = exit.ExitCode()
	}
	return failure
}

// text returns the whole output, also after a failure.
func (p *pipeline) text() (string, error) {
	var out strings.Builder
	err := p.copyTo(&out)
	return out.String(), err
}

// copyTo writes the output to out.
func (p *pipeline) copyTo(out io.Writer) error {
	return p.consume(func(r io.Reader) error {
		_, err := io.Copy(out, r)
		return err
	})
}

// eachLine passes each line of the output to visit, until that fails.
func (p *pipeline) eachLine(visit func(line string) error) error {
	var visitErr error
	p.through(func(pipe *script.Pipe) *script.Pipe {
		return pipe.FilterScan(func(line string, _ io.Writer) {
			if visitErr == nil {
				visitErr = visit(line)
			}
		})
	})
	if _, err := p.text(); err != nil {
		return err
	}
	return visitErr
}

// lines returns the lines of the output.
func (p *pipeline) lines() ([]string, error) {
	var lines []string
	err := p.eachLine(func(line string) error {
		lines = append(lines, line)
		return nil
	})
	return lines, err
}

// query starts a read-only command.
func (g Git) query(ctx context.Context, args ...string) *pipeline {
	return g.start(ctx, call{args: args})
}

// run returns c's output, also when it fails.
func (g Git) run(ctx context.Context, c call) (string, error) { return g.start(ctx, c).text() }

// read runs a read-only command and returns its output without the last newline.
func (g Git) read(ctx context.Context, args ...string) (string, error) {
	out, err := g.query(ctx, args...).text()
	return strings.TrimSuffix(out, "\n"), err
}

// ask runs a read-only command whose exit code is a yes or a no.
func (g Git) ask(ctx context.Context, args ...string) (bool, error) {
	_, err := g.read(ctx, args...)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// write runs a command that changes something.
func (g Git) write(ctx context.Context, args ...string) error {
	_, err := g.run(ctx, call{args: args, writes: true})
	return err
}

// records splits output whose records each end in terminator.
func records(out, terminator string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, terminator), terminator)
}

// terminated is the reverse of records.
func terminated(items []string, terminator string) string {
	if len(items) == 0 {
		return ""
	}
	return strings.Join(items, terminator) + terminator
}

// eachRecord is script's FilterLine for output whose records end in NUL.
func eachRecord(change func(record string) string) func(*script.Pipe) *script.Pipe {
	return func(pipe *script.Pipe) *script.Pipe {
		return pipe.Filter(func(r io.Reader, w io.Writer) error {
			reader := bufio.NewReader(r)
			for {
				record, err := reader.ReadString(0)
				if err == io.EOF {
					return nil
				}
				if err != nil {
					return err
				}
				if _, err := io.WriteString(w, change(record[:len(record)-1])+"\x00"); err != nil {
					return err
				}
			}
		})
	}
}

// head returns the first bytes of the output.
func (p *pipeline) head(limit int) (string, error) {
	var start []byte
	err := p.consume(func(output io.Reader) (err error) {
		start, err = io.ReadAll(io.LimitReader(output, int64(limit)))
		return err
	})
	return string(start), err
}
