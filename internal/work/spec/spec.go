// Package spec reads task specs: Markdown files with optional YAML front matter. It accepts the many ways in which
// people write a status or a list of files, and refuses what looks like a mistake. Start reading at Load.
package spec

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// Spec is one task.
type Spec struct {
	// ID is the file's name without its extension. Dashes replace the characters that a branch's name cannot have.
	ID string
	// Path is absolute.
	Path string
	// Content is the whole file, as it is on disk.
	Content []byte
	// Title is the first heading, or "".
	Title  string
	Status Status
	// PausedBecause gives the reason if the status is Paused.
	PausedBecause string
	// IsGroup is set if the spec waits for its members, which are named ID.1, ID.2 and so on.
	IsGroup bool
	// DependsOn lists the ids of the specs that must be done first.
	DependsOn []string
	// TargetFiles lists the paths and patterns that the task expects to change.
	TargetFiles []string
	// CommitMessage is the template for the message of its commits, or "".
	CommitMessage string
	// nearMisses are the misspelled or misplaced keys. Any of them stops the run.
	nearMisses []error
}

// Hash changes whenever the file does.
func (s Spec) Hash() string { return fmt.Sprintf("%x", sha256.Sum256(s.Content)) }

func invalid(format string, args ...any) error {
	return problem.New(problem.Failed, problem.BadSpec, format, args...)
}

// Load reads and checks the specs in the given files and folders, relative to
// dir. It orders them so that each comes after those it depends on.
func Load(dir string, paths []string) ([]Spec, error) {
	var specs []Spec
	var mistakes []error
	pathOf := map[string]string{} // By id.
	for _, given := range paths {
		files, err := findFiles(disk.Abs(dir, given))
		if err != nil {
			return nil, err
		}
		for _, path := range files {
			id := idOf(path)
			if other, taken := pathOf[id]; taken {
				// One file may be given twice, such as by itself and by its folder.
				if disk.Real(other) != disk.Real(path) {
					mistakes = append(mistakes, invalid("duplicate id %q: both %s and %s have it", id, other, path))
				}
				continue
			}
			spec, err := readToRun(path)
			if err != nil {
				mistakes = append(mistakes, invalid("cannot read the spec %s: %v", path, err))
				continue
			}
			pathOf[id] = path
			specs = append(specs, spec)
		}
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	for i := range specs {
		if specs[i].IsGroup {
			specs[i].addMembers(slices.Sorted(maps.Values(pathOf)))
		}
	}
	return sortByDependency(specs)
}

// findFiles returns root if it is a file. For a folder, it returns the
// Markdown files below it, apart from hidden ones and READMEs.
func findFiles(root string) ([]string, error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, invalid("cannot read the spec %s: %v", root, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	var files []string
	// With a separator at its end, a root that is a symlink is followed.
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := filepath.Base(path)
		hidden := strings.HasPrefix(name, ".") && filepath.Clean(path) != root
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() && isSpecName(name) {
			files = append(files, path)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the specs in %s: %w", root, err)
	}
	if len(files) == 0 {
		return nil, invalid("there are no Markdown files in %s", root)
	}
	return files, nil
}

// isSpecName reports whether a file is in Markdown, and is no README.
func isSpecName(name string) bool {
	stem := trimMarkdownExt(name)
	return stem != name && strings.ToLower(stem) != "readme"
}

func trimMarkdownExt(name string) string {
	ext := filepath.Ext(name)
	if strings.EqualFold(ext, ".md") || strings.EqualFold(ext, ".markdown") {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func stemOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func idOf(path string) string { return UsableID(stemOf(path)) }

var unusable = text.Regexp(`-*[^\p{L}\p{N}\p{M}_.+@#=,-][^\p{L}\p{N}\p{M}_.+@#=,]*`)

// UsableID turns "Add login (v2)" into "Add-login-v2".
func UsableID(name string) string {
	if !unusable().MatchString(name) {
		return name
	}
	return strings.Trim(unusable().ReplaceAllString(name, "-"), "-.")
}

// readToRun reads a spec and refuses its near misses. They do not matter in a completed or cancelled spec.
func readToRun(path string) (Spec, error) {
	spec, err := read(path)
	if err != nil || spec.IsClosed() {
		return spec, err
	}
	return spec, errors.Join(spec.nearMisses...)
}

func read(path string) (Spec, error) {
	id := idOf(path)
	if id == "" {
		return Spec{}, errors.New("its name has no letter or digit")
	}
	content, err := yamldoc.ReadFile(path)
	if err != nil {
		return Spec{}, err
	}
	spec := Spec{ID: id, Path: path, Content: content}
	if err := spec.parse(); err != nil {
		return Spec{}, err
	}
	return spec, nil
}

// Message returns the message for the task's commits. Configured is the configuration's template, or "".
func (s Spec) Message(configured string) string {
	template := cmp.Or(s.CommitMessage, configured)
	switch {
	case template != "":
	case s.Title == "":
		template = "{id}"
	default:
		template = "{id}: {title}"
	}
	return strings.NewReplacer("{id}", s.ID, "{title}", cmp.Or(s.Title, s.ID)).Replace(template) + "\n"
}

// CustomMessage is Message if the spec or the configuration sets commit_message, and otherwise "".
func (s Spec) CustomMessage(configured string) string {
	if s.CommitMessage == "" && configured == "" {
		return ""
	}
	return s.Message(configured)
}
