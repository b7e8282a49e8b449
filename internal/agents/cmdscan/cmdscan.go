// Package cmdscan reads a shell command, and lists what it would destroy. It runs
// nothing, and skips whatever it cannot be sure of.
//
// Start at Scan, which follows the shell's syntax. scanner.call in programs.go knows what each program does.
package cmdscan

import (
	"cmp"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Kind is a way to destroy something.
type Kind int

// The kinds of effect.
const (
	// Delete deletes or moves away Path, with all that is in it.
	Delete Kind = iota
	// Discard throws away changes in the checkout that contains Path.
	Discard
	// DeleteSome deletes files below Path that we cannot list, as find -delete does. They may all be ignored files.
	DeleteSome
	// Sweep is git clean with two --force: it deletes the repositories below Path that git does not ignore.
	Sweep
	// SweepIgnored deletes the ignored repositories too.
	SweepIgnored
	// Unregister has git remove, move or unlock the worktree Name, as seen from the folder Path.
	Unregister
	// Force has activework remove the worktree Name in spite of its claim, as seen from the folder Path.
	Force
	// Rewind has activework change the files of the worktree Name in spite of its claim, as seen from the folder Path.
	Rewind
)

// Effect is one thing that a command would destroy.
type Effect struct {
	Kind Kind
	// Path is absolute, and is as the command wrote it: its links are not resolved.
	Path string
	Name string
}

// These bound the work on one command.
const (
	maxLength = 1 << 20
	maxCalls  = 10_000
	maxDepth  = 4
)

// Place is where a command starts.
type Place struct {
	Dir, Home string
	// FindWorktree returns the folder of the worktree that a name means in dir, or "".
	FindWorktree func(dir, name string) string
}

// Scan lists the effects of a command.
func Scan(command string, place Place) []Effect {
	s := &scanner{found: new(findings), findWorktree: place.FindWorktree, dir: place.Dir, vars: map[string]string{"HOME": place.Home}}
	s.script(command)
	return s.found.effects
}

// findings are shared by a scanner and the scanners of its subshells.
type findings struct {
	effects []Effect
	calls   int
}

// scanner is the state of one shell.
type scanner struct {
	found        *findings
	findWorktree func(dir, name string) string
	// dir is "" once the working directory is not known any more.
	dir string
	// vars has the variables that have been set. A value that cannot be worked out is the constant unknown.
	vars map[string]string
	// depth counts the shells that were started with -c.
	depth int
}

func (s *scanner) subshell() *scanner {
	copied := *s
	copied.vars = maps.Clone(s.vars)
	return &copied
}

func (s *scanner) script(source string) {
	if len(source) > maxLength || s.depth > maxDepth {
		return
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(source), ""); err == nil {
		s.statements(file.Stmts)
	}
}

func (s *scanner) statements(list []*syntax.Stmt) {
	for _, statement := range list {
		syntax.Walk(statement, s.visit)
	}
}

// visit scans one node of the syntax tree. Both sides of a condition are scanned, in the
// order of the text. It reports whether the walk should go on into the node's children.
func (s *scanner) visit(node syntax.Node) bool {
	if s.found.calls > maxCalls {
		return false
	}
	switch node := node.(type) {
	case *syntax.CallExpr:
		s.callExpression(node)
	case *syntax.Assign:
		s.assign(node)
	case *syntax.Subshell:
		s.subshell().statements(node.Stmts)
	case *syntax.CmdSubst:
		s.subshell().statements(node.Stmts)
	case *syntax.ForClause:
		s.loop(node)
	case *syntax.FuncDecl: // It may never be called.
	default:
		return true
	}
	return false
}

func (s *scanner) callExpression(call *syntax.CallExpr) {
	s.found.calls++
	if len(call.Args) == 0 {
		for _, assignment := range call.Assigns {
			s.assign(assignment)
		}
		return
	}
	for _, word := range call.Args {
		syntax.Walk(word, s.visit) // A word may contain commands, as in $(rm x).
	}
	words := s.fields(call.Args)
	for _, assignment := range call.Assigns { // BRANCH=x before one of our commands names the worktree.
		if value, err := expand.Literal(s.config(), assignment.Value); err == nil && assignment.Name.Value == "BRANCH" && len(words) > 0 && runsActivework(words[0]) {
			words = append(words, "BRANCH="+value)
		}
	}
	for _, assignment := range call.Assigns {
		if assignment.Name.Value == workTreeVar {
			s = s.subshell() // The variable is set for this call only.
			s.assign(assignment)
		}
	}
	s.call(words)
}

func (s *scanner) assign(assignment *syntax.Assign) {
	if assignment.Name == nil || assignment.Naked {
		return
	}
	value, err := expand.Literal(s.config(), assignment.Value)
	if err != nil || assignment.Append || assignment.Array != nil {
		value = unknown
	}
	s.vars[assignment.Name.Value] = value
}

func (s *scanner) loop(loop *syntax.ForClause) {
	s.found.calls++
	over, isList := loop.Loop.(*syntax.WordIter)
	if !isList {
		s.statements(loop.Do)
		return
	}
	for _, item := range s.fields(over.Items) {
		s.found.calls++
		s.vars[over.Name.Value] = item
		s.statements(loop.Do)
	}
}

// unknown stands for a word that only running the command would give.
const unknown = "\x00"

// fields expands words as the shell would.
func (s *scanner) fields(words []*syntax.Word) []string {
	var all []string
	for _, word := range words {
		fields, err := expand.Fields(s.config(), word)
		if err != nil {
			fields = []string{unknown}
		}
		all = append(all, fields...)
	}
	return all
}

func (s *scanner) config() *expand.Config {
	variables := []string{"PWD=" + cmp.Or(s.dir, unknown)}
	for name, value := range s.vars {
		variables = append(variables, name+"="+value)
	}
	return &expand.Config{
		Env:       expand.ListEnviron(variables...),
		NoUnset:   true,
		ReadDir2:  os.ReadDir,
		CmdSubst:  s.substitute,
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
	}
}

// substitute gives the output of $(pwd), which is the only substitution that we can work out.
func (s *scanner) substitute(out io.Writer, substitution *syntax.CmdSubst) error {
	if len(substitution.Stmts) == 1 {
		call, isCall := substitution.Stmts[0].Cmd.(*syntax.CallExpr)
		if isCall && len(call.Args) == 1 && call.Args[0].Lit() == "pwd" {
			_, err := io.WriteString(out, cmp.Or(s.dir, unknown))
			return err
		}
	}
	return expand.UnexpectedCommandError{Node: substitution}
}

// locate returns a word as an absolute path, or "" if that is not known.
func locate(dir, word string) string {
	switch {
	case word == "" || strings.Contains(word, unknown):
		return ""
	case filepath.IsAbs(word):
		return word
	case dir == "":
		return ""
	}
	return dir + string(filepath.Separator) + word // Cleaning it would misread ".." after a link.
}

func (s *scanner) add(kind Kind, path, name string) {
	if path != "" && !strings.Contains(name, unknown) {
		s.found.effects = append(s.found.effects, Effect{Kind: kind, Path: path, Name: name})
	}
}
