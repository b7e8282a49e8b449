// Package setup adds activework's files to a repository. It can be repeated,
// and it only ever adds to what is there.
package setup

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/config"
	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/problem"
)

// Options choose the integrations.
type Options struct {
	Make, Mage, Claude bool
	// Targets are the names of our Mage targets, which may clash with the user's.
	Targets []string
}

// Result is what was done. Paths are relative to the root.
type Result struct {
	Created, Updated, Unchanged []string
	Warnings                    []string
	// Next holds the commands that the user should run now.
	Next []problem.Hint
}

// plan is the files to write, worked out before any is written.
type plan struct {
	Result
	root  string
	files map[string][]byte
}

// Init sets up the checkout at root.
func Init(root string, opts Options) (Result, error) {
	p := &plan{root: root, files: map[string][]byte{}}
	p.create(config.FileName, config.Template)
	for _, step := range []struct {
		wanted bool
		plan   func() error
	}{{opts.Make, p.make}, {opts.Mage, func() error { return p.mage(opts.Targets) }}, {opts.Claude, p.claude}} {
		if step.wanted {
			if err := step.plan(); err != nil {
				return Result{}, err
			}
		}
	}
	for rel, data := range p.files {
		path := disk.Real(filepath.Join(root, rel))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return Result{}, err
		}
		if err := disk.Rewrite(path, data, disk.WriteOptions{}); err != nil {
			return Result{}, err
		}
	}
	return p.Result, nil
}

func (p *plan) exists(rel string) bool { return disk.Exists(filepath.Join(p.root, rel)) }

// read returns a file's content, or nil if there is no file.
func (p *plan) read(rel string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(p.root, rel))
	if disk.Absent(err) {
		return nil, nil
	}
	return data, err
}

// create adds a file unless one is there.
func (p *plan) create(rel, content string) {
	if p.exists(rel) {
		p.Unchanged = append(p.Unchanged, rel)
	} else {
		p.Created, p.files[rel] = append(p.Created, rel), []byte(content)
	}
}

// extend replaces a file's content with a longer one, or creates it.
func (p *plan) extend(rel string, before, after []byte) {
	if bytes.Equal(before, after) || !p.exists(rel) {
		p.create(rel, string(after))
	} else {
		p.Updated, p.files[rel] = append(p.Updated, rel), after
	}
}
