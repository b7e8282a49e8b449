// Package cmdscan reads a shell command, and lists what it would destroy. It runs
// nothing, and passes over whatever it cannot be sure of.
package cmdscan

import (
	"cmp"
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
	// Discard has git throw away changes in the checkout that holds Path.
	Discard
	// Sweep has git delete the repositories below Path that it does not ignore, and SweepIgnored all of them.
	Sweep
	SweepIgnored
	// Unregister has git remove, move or unlock the worktree Name, as seen from the folder Path.
	Unregister
	// Force has activework remove the worktree Name in spite of its claim, as seen from the folder Path.
	Force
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

// Scan lists the effects of a command that starts in dir.
func Scan(command, dir, home string) []Effect {
	s := &scanner{found: new(findings), dir: dir, vars: map[string]string{"HOME": home}}
	s.script(command)
	return s.found.effects
}

// findings are shared by a scanner and those for its subshells.
type findings struct {
	effects []Effect
	calls   int
}

// scanner is the state of one shell.
type scanner struct {
	found *findings
	// dir is "" once the working directory is not known any more.
	dir string
	// vars has the variables whose value is known.
	vars map[string]string
	// depth counts the shells that were started with -c.
	depth int
}

func (s *scanner) subshell() *scanner {
	return &scanner{found: s.found, dir: s.dir, vars: maps.Clone(s.vars), depth: s.depth}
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

// visit takes every branch of a command, in the order of its text. It reports whether to go on into the node.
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
		syntax.Walk(word, s.visit) // It may hold commands.
	}
	s.call(s.fields(call.Args))
}

func (s *scanner) assign(assignment *syntax.Assign) {
	if assignment.Name == nil || assignment.Naked {
		return
	}
	value, err := expand.Literal(s.config(), assignment.Value)
	if err != nil || assignment.Append || assignment.Array != nil {
		delete(s.vars, assignment.Name.Value)
		return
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
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return unknown, nil },
	}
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
