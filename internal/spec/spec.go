// Package spec reads task specs: Markdown files with optional YAML front matter.
package spec

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/yamldoc"
)

// Spec is one task.
type Spec struct {
	// ID is the file's stem, and Path is absolute.
	ID, Path string
	// Content is the whole file, as it is on disk.
	Content []byte
	// Title is the first heading, or "".
	Title string
	// Status is in lower case.
	Status      string
	DependsOn   []string
	TargetFiles []string
}

// The statuses that keep a spec from being run.
const (
	Completed = "completed"
	Cancelled = "cancelled"
)

// Hash changes whenever the file does.
func (s Spec) Hash() string { return fmt.Sprintf("%x", sha256.Sum256(s.Content)) }

func invalid(format string, args ...any) error {
	return problem.New(problem.Failed, problem.BadSpec, format, args...)
}

// Load reads and checks the specs in the given files and folders, relative to
// dir. It orders them so that each comes after those it depends on.
func Load(dir string, paths []string) ([]Spec, error) {
	var specs []Spec
	var failed error
	byID := map[string]string{}
	for _, given := range paths {
		files, err := find(disk.Abs(dir, given))
		if err != nil {
			return nil, err
		}
		for _, path := range files {
			s, err := read(path)
			switch other, seen := byID[s.ID]; {
			case seen && disk.Real(other) == disk.Real(path):
			case seen:
				failed = errors.Join(failed, invalid("duplicate id %q: both %s and %s have it", s.ID, other, path))
			case err != nil:
				failed = errors.Join(failed, invalid("cannot read the spec %s: %v", path, err))
			default:
				byID[s.ID], specs = path, append(specs, s)
			}
		}
	}
	if failed != nil {
		return nil, failed
	}
	return order(specs)
}

// find lists a file, or the Markdown files below a folder, apart from hidden
// ones and READMEs.
func find(root string) (files []string, err error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, invalid("cannot read the spec %s: %v", root, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		name := strings.ToLower(filepath.Base(path))
		switch hidden := name[0] == '.' && filepath.Clean(path) != root; {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && stem(name) != name && stem(name) != "readme":
			files = append(files, path)
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = invalid("there are no Markdown files in %s", root)
	}
	return files, err
}

// stem strips a Markdown extension.
func stem(name string) string {
	if ext := filepath.Ext(name); strings.EqualFold(ext, ".md") || strings.EqualFold(ext, ".markdown") {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func read(path string) (s Spec, err error) {
	s.Path, s.ID = path, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if s.ID == "" {
		return s, errors.New("its name has no stem")
	}
	if s.Content, err = yamldoc.ReadFile(path); err != nil {
		return s, err
	}
	return s, s.parse()
}

func order(specs []Spec) ([]Spec, error) {
	byID := map[string]Spec{}
	for _, s := range specs {
		byID[s.ID] = s
	}
	var ordered []Spec
	placed := map[string]bool{}
	var place func(s Spec, trail []string) error
	place = func(s Spec, trail []string) error {
		if i := slices.Index(trail, s.Path); i >= 0 {
			return invalid("dependency cycle: %s", strings.Join(append(trail[i:], s.Path), " -> "))
		}
		for _, id := range s.DependsOn {
			if dependency, known := byID[id]; known && !placed[id] {
				if err := place(dependency, append(trail, s.Path)); err != nil {
					return err
				}
			}
		}
		if !placed[s.ID] {
			placed[s.ID], ordered = true, append(ordered, s)
		}
		return nil
	}
	for _, s := range specs {
		if err := place(s, nil); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}
