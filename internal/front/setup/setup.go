// Package setup adds activework's files to a repository. It can be repeated,
// and it only ever adds to what is there.
//
// Start at Init. Each integration adds its files to a plan, and the plan is written last.
package setup

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
)

// Options choose the integrations.
type Options struct {
	Make, Mage bool
	// Install runs the go commands that the magefile needs. Otherwise they are only suggested.
	Install bool
	// Claude, Codex and Gemini add our hooks to that client's settings, and MCP our server.
	Claude, Codex, Gemini, MCP bool
	// GitHooks makes git check each commit. HooksDir is where git looks for hooks,
	// and HooksAreShared is set if other repositories look there too.
	GitHooks       bool
	HooksDir       string
	HooksAreShared bool
	// Targets are the names of our Mage targets, which may clash with the user's.
	Targets []string
	// Wrappers describes our commands, for the magefile's functions that run them.
	Wrappers []Wrapper
	// ModuleSource is where the magefile can get our module.
	ModuleSource ModuleSource
}

// Result is what was done. Paths are relative to the root.
type Result struct {
	Created, Updated, Unchanged []string
	Warnings                    []string
	// Installed is set if the go commands for the magefile have been run.
	Installed bool
	// Next lists the commands that the user should run now.
	Next []problem.Hint
}

// plan collects the files to write, so that a failure in any integration
// leaves every file as it was.
type plan struct {
	Result
	root string
	// files maps paths relative to root to their new content.
	files map[string][]byte
	// programs lists the files that must be executable.
	programs []string
	// moduleSteps are the commands that make the magefile's import resolve.
	moduleSteps []problem.Hint
}

// Init sets up the checkout at root.
func Init(ctx context.Context, root string, opts Options) (Result, error) {
	p := &plan{root: root, files: map[string][]byte{}}
	p.create(config.FileName, config.Template)
	if opts.Make {
		if err := p.addMake(); err != nil {
			return Result{}, err
		}
	}
	if opts.Mage {
		if err := p.addMage(opts); err != nil {
			return Result{}, err
		}
	}
	if err := p.addAgents(opts); err != nil {
		return Result{}, err
	}
	if opts.GitHooks {
		if err := p.addGitHook(opts); err != nil {
			return Result{}, err
		}
	}
	if err := p.write(); err != nil {
		return Result{}, err
	}
	if opts.Install {
		if err := p.runModuleSteps(ctx); err != nil {
			return Result{}, err
		}
	}
	p.Next = append(p.moduleSteps, p.Next...)
	return p.Result, nil
}

// write puts the planned files on disk.
func (p *plan) write() error {
	files := slices.Sorted(maps.Keys(p.files))
	if err := p.makeWayForFolders(files); err != nil {
		return err
	}
	// Go backwards, so that a git hook's copy, which has a longer name, is written before the hook is replaced.
	for _, rel := range slices.Backward(files) {
		data := p.files[rel]
		path := disk.Real(filepath.Join(p.root, rel))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return fmt.Errorf("create the folder for %s: %w", rel, err)
		}
		if err := disk.Rewrite(path, data, disk.WriteOptions{}); err != nil {
			return err
		}
	}
	for _, rel := range p.programs {
		if err := os.Chmod(filepath.Join(p.root, rel), 0o755); err != nil {
			return fmt.Errorf("make %s executable: %w", rel, err)
		}
	}
	return nil
}

func (p *plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *plan) exists(rel string) bool { return disk.Exists(filepath.Join(p.root, rel)) }

// read returns a file's content, or nil if there is no file.
func (p *plan) read(rel string) ([]byte, error) {
	data, err := disk.ReadRegular(filepath.Join(p.root, rel))
	if disk.Absent(err) {
		return nil, nil
	}
	return data, err
}

// create plans a new file, unless one is there.
func (p *plan) create(rel, content string) {
	if p.exists(rel) {
		p.keep(rel)
		return
	}
	p.Created = append(p.Created, rel)
	p.files[rel] = []byte(content)
}

// update plans a change to a file's content, and creates a file that is missing.
func (p *plan) update(rel string, before, after []byte) {
	switch {
	case !p.exists(rel):
		p.create(rel, string(after))
	case bytes.Equal(before, after):
		p.keep(rel)
	default:
		p.Updated = append(p.Updated, rel)
		p.files[rel] = after
	}
}

// keep notes that a file needs no change.
func (p *plan) keep(rel string) { p.Unchanged = append(p.Unchanged, rel) }
