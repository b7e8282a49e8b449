// Package config reads .activework.yaml.
package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"
	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/glob"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/yamldoc"
)

// FileName is the configuration file at the root of the main checkout.
const FileName = ".activework.yaml"

// Config is a repository's settings.
type Config struct {
	// WorktreePath is a template with {name} and {repo}, or "" for the default.
	WorktreePath      string
	BranchPrefix      string
	Trunk             string
	Fetch             bool
	ProtectedBranches []string
	// Disposable names the folders that are never rescued, built-in ones included.
	Disposable []string
	RescueDays int
	Commands   Commands
}

// Commands are the settings that run code.
type Commands struct {
	Agent, Verify, PostCreate, PreRemove string
}

// Default is the configuration of a repository that has no file.
func Default() Config {
	return Config{
		ProtectedBranches: []string{"develop", "production", "release/*"},
		Disposable: []string{
			"node_modules", ".venv", "venv", "target", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache",
			".tox", ".nox", ".gradle", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache",
		},
		RescueDays: 30,
	}
}

// Protects reports whether a branch matches protected_branches. As in git's
// own patterns, a trailing star also crosses slashes.
func (c Config) Protects(branch string) bool {
	return slices.ContainsFunc(c.ProtectedBranches, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, branch) ||
			strings.HasSuffix(pattern, "*") && doublestar.MatchUnvalidated(pattern+"/**", branch)
	})
}

// Load reads the file at path, if there is one.
func Load(path string) (Config, error) {
	data, err := yamldoc.ReadFile(path)
	if err != nil && !disk.Absent(err) {
		return Config{}, invalid(path, err)
	}
	return Parse(path, data)
}

// Parse reads a configuration. Errors cite it as source.
func Parse(source string, data []byte) (Config, error) {
	c := Default()
	doc, err := yamldoc.Parse(data)
	if doc != nil && err == nil {
		err = readKeys(doc.Content[0], readers{
			"worktree_path":      pathTemplate(&c.WorktreePath),
			"branch_prefix":      scalar(&c.BranchPrefix),
			"trunk":              scalar(&c.Trunk),
			"fetch":              boolean(&c.Fetch),
			"protected_branches": patterns(&c.ProtectedBranches, nil),
			"disposable":         patterns(&c.Disposable, c.Disposable),
			"rescue_days":        days(&c.RescueDays),
			"agent":              scalar(&c.Commands.Agent),
			"verify":             scalar(&c.Commands.Verify),
			"hooks": func(node *yaml.Node) error {
				return readKeys(node, readers{"post_create": scalar(&c.Commands.PostCreate), "pre_remove": scalar(&c.Commands.PreRemove)})
			},
		})
	}
	if err != nil {
		return Config{}, invalid(source, err)
	}
	return c, nil
}

func invalid(source string, err error) error {
	return problem.New(problem.Failed, problem.BadConfig, "cannot use %s: %v", source, err)
}

type (
	reader  func(*yaml.Node) error
	readers map[string]reader
)

func readKeys(mapping *yaml.Node, known readers) error {
	names := slices.Sorted(maps.Keys(known))
	if mapping.Kind != yaml.MappingNode {
		return fmt.Errorf("expected the keys %s", strings.Join(names, ", "))
	}
	for key, value := range yamldoc.Pairs(mapping) {
		read, ok := known[key.Value]
		if !ok {
			nearest := slices.MinFunc(names, func(a, b string) int { return distance(a, key) - distance(b, key) })
			return yamldoc.At(key, "unknown key %q; the nearest is %q", key.Value, nearest)
		}
		if yamldoc.Null(value) {
			continue
		}
		if err := read(value); err != nil && strings.HasPrefix(err.Error(), "line ") {
			return err
		} else if err != nil {
			return yamldoc.At(value, "%s: %v", key.Value, err)
		}
	}
	return nil
}

func distance(name string, key *yaml.Node) int {
	if typed := yamldoc.Key(key); !strings.Contains(name, typed) {
		return levenshtein.ComputeDistance(name, typed)
	}
	return 0
}

func scalar(field *string) reader {
	return func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode {
			return errors.New("expected text; put the value in quotes")
		}
		*field = yamldoc.Text(node)
		return nil
	}
}

var placeholder = regexp.MustCompile(`\{[^}]*\}`)

func pathTemplate(field *string) reader {
	return func(node *yaml.Node) error {
		if err := scalar(field)(node); err != nil {
			return err
		}
		for _, found := range placeholder.FindAllString(*field, -1) {
			if found != "{name}" && found != "{repo}" {
				return fmt.Errorf("unknown placeholder %s; use {name} and {repo}", found)
			}
		}
		if !strings.Contains(*field, "{name}") {
			return errors.New("the path must contain {name}, as in worktrees/{name}")
		}
		return nil
	}
}

func boolean(field *bool) reader {
	return func(node *yaml.Node) error {
		switch value := strings.ToLower(yamldoc.Text(node)); value {
		case "true", "yes", "on":
			*field = true
		case "false", "no", "off":
			*field = false
		default:
			return fmt.Errorf("expected true or false, not %q", value)
		}
		return nil
	}
}

func days(field *int) reader {
	return func(node *yaml.Node) (err error) {
		if *field, err = strconv.Atoi(yamldoc.Text(node)); err != nil || *field < 0 || *field > 100_000 {
			return fmt.Errorf("expected a whole number of days, not %q", node.Value)
		}
		return nil
	}
}

func patterns(field *[]string, builtIn []string) reader {
	return func(node *yaml.Node) error {
		items, err := yamldoc.Strings(node, glob.Split)
		for _, item := range items {
			if !doublestar.ValidatePattern(item) {
				return fmt.Errorf("%q is not a valid pattern", item)
			}
		}
		*field = slices.Concat(builtIn, items)
		return err
	}
}
