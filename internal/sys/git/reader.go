package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// objectReader is one git cat-file that answers any number of questions, one at a time. It starts at the first question.
//
// It is the one git process that is not a stage of a script pipe. A stage does not end before its input does, so if
// git were killed we would wait for its answer for ever.
type objectReader struct {
	git Git

	mu        sync.Mutex
	process   *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
	// trees has the trees that have been read, by id.
	trees map[string]treeEntries
}

// object is an object with its content. Its OID is "" if there is no such object.
type object struct {
	Object
	content []byte
}

// WithReader returns a Repo that reads commits, trees and branches through one process. Call done after the last use.
// That saves a process for each ResolveCommit, ExistingCommits and Changes.
func (r *Repo) WithReader() (repo *Repo, done func()) {
	if r.reader != nil {
		return r, func() {}
	}
	copied := *r
	copied.reader = &objectReader{git: r.Git, trees: map[string]treeEntries{}}
	return &copied, copied.reader.close
}

// read returns the object with a name, which must be an id or a full ref name.
func (o *objectReader) read(name string) (object, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	found, err := o.ask(name)
	if err != nil { // An interrupt from the terminal kills git too, and a move that has begun must still finish.
		o.stop()
		found, err = o.ask(name)
	}
	if err != nil {
		return object{}, fmt.Errorf("read %s with git cat-file: %w", name, err)
	}
	return found, nil
}

func (o *objectReader) ask(name string) (object, error) {
	if o.process == nil {
		if err := o.start(); err != nil {
			return object{}, err
		}
	}
	if _, err := io.WriteString(o.questions, name+"\n"); err != nil {
		return object{}, err
	}
	header, size, err := readObjectHeader(o.answers, name)
	if err != nil || size == noObject {
		return object{}, err
	}
	content := make([]byte, size+1) // A newline follows the content.
	_, err = io.ReadFull(o.answers, content)
	return object{Object: header, content: content[:size]}, err
}

func (o *objectReader) start() (err error) {
	options, env := o.git.commandLine(call{})
	process := exec.Command(o.git.program, append(options, "cat-file", "--batch")...)
	process.Env = env
	if o.questions, err = process.StdinPipe(); err != nil {
		return err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	o.process = process
	o.answers = bufio.NewReader(output)
	return nil
}

func (o *objectReader) stop() {
	if o.process == nil {
		return
	}
	_ = o.questions.Close()
	_ = o.process.Process.Kill() // It may be in the middle of an answer that nobody reads.
	_ = o.process.Wait()
	o.process = nil
}

func (o *objectReader) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.stop()
}

// tree returns the entries of a tree, or of a commit's tree. For "" it returns none.
func (o *objectReader) tree(name string) (treeEntries, error) {
	o.mu.Lock()
	entries, known := o.trees[name]
	o.mu.Unlock()
	if known || name == "" {
		return entries, nil
	}
	found, err := o.read(name + "^{tree}")
	if err != nil {
		return nil, err
	}
	if found.OID == "" {
		return nil, errors.New("git has no tree for " + name)
	}
	if entries, err = parseTree(found); err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.trees[name] = entries
	return entries, nil
}

// ResolveCommit resolves a revision to a commit id, or to "" if it names none.
func (r *Repo) ResolveCommit(ctx context.Context, revision string) (string, error) {
	if r.reader == nil || !strings.HasPrefix(revision, Heads) {
		return r.Git.ResolveCommit(ctx, revision)
	}
	found, err := r.reader.read(revision + "^{commit}")
	return found.OID, err
}

// ExistingCommits returns the given commits that the repository still has, without duplicates.
func (r *Repo) ExistingCommits(ctx context.Context, commits []string) ([]string, error) {
	if r.reader == nil {
		return r.Git.ExistingCommits(ctx, commits)
	}
	var existing []string
	for _, commit := range commits {
		if !IsOID(commit) || slices.Contains(existing, commit) {
			continue
		}
		found, err := r.reader.read(commit)
		if err != nil {
			return nil, err
		}
		if found.OID != "" {
			existing = append(existing, commit)
		}
	}
	return existing, nil
}

// Changes lists the paths that differ between two commits.
func (r *Repo) Changes(ctx context.Context, from, to string) ([]Change, error) {
	if r.reader == nil || !IsOID(from) || !IsOID(to) {
		return r.Git.Changes(ctx, from, to)
	}
	changes, err := r.reader.changes("", from, to)
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}
