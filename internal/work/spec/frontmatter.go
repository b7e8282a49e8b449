package spec

import (
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

var (
	keyLine = text.Regexp(`^["']?[\w-]+["']?\s*:`)
	heading = text.Regexp(`(?m)^#{1,6} +(.+)$`)
)

// parse fills in the spec from its Content.
func (s *Spec) parse() error {
	data, err := yamldoc.Decode(s.Content)
	if err != nil {
		return err
	}
	front, body, err := splitFrontMatter(strings.Split(string(data), "\n"))
	if err != nil {
		return err
	}
	if match := heading().FindStringSubmatch(strings.Join(blankOutCode(body), "\n")); match != nil {
		s.Title = strings.TrimSpace(text.Printable(match[1]))
	}

	if front == nil {
		s.checkStrayKeys(body)
	}
	doc, err := parseLines(front)
	if err != nil {
		// People write target_files as Markdown, which is often not YAML.
		rest, items := cutTargets(front)
		doc, err = parseLines(rest)
		if err != nil {
			return err
		}
		s.addTargets(items)
	}
	if doc == nil {
		return nil
	}
	for key, value := range yamldoc.Pairs(doc.Content[0]) {
		if err := s.readField(key, value); err != nil {
			return err
		}
	}
	return nil
}

func parseLines(lines []string) (*yaml.Node, error) {
	return yamldoc.Parse([]byte(strings.Join(lines, "\n")))
}

// splitFrontMatter separates the front matter from the body. Text between two
// "---" lines is front matter only if it has a key.
func splitFrontMatter(lines []string) (front, body []string, err error) {
	opening := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if opening < 0 || strings.TrimSpace(lines[opening]) != "---" {
		return nil, lines, nil
	}
	rest := lines[opening+1:]
	closing := slices.IndexFunc(rest, closesFrontMatter)
	if closing < 0 {
		if len(rest) > 0 && keyLine().MatchString(rest[0]) {
			return nil, nil, &yamldoc.LineError{Line: 1, Message: `the front matter has no closing "---"`}
		}
		return nil, lines, nil
	}
	if !slices.ContainsFunc(rest[:closing], hasKey) {
		return nil, lines, nil
	}
	// The padding makes the parser's line numbers match the file's.
	padding := make([]string, opening+1)
	return append(padding, rest[:closing]...), rest[closing+1:], nil
}

func closesFrontMatter(line string) bool {
	line = strings.TrimRight(line, " \t")
	return line == "---" || line == "..."
}

func hasKey(line string) bool { return keyLine().MatchString(strings.TrimSpace(line)) }

// readField stores the value of one key. An unknown key is ignored, unless it is a near miss.
func (s *Spec) readField(key, value *yaml.Node) error {
	switch yamldoc.Key(key) {
	case "status":
		s.readStatus(value)
	case "approval":
		s.readApproval(value)
	case "type":
		s.IsGroup = slices.Contains([]string{"group", "driver"}, strings.ToLower(yamldoc.Text(value)))
	case "depends_on", "dependson", "dependencies":
		items, err := yamldoc.Strings(value, glob.Split)
		if err != nil {
			return err
		}
		for _, item := range items {
			// An item is an id, or the path of a spec.
			name := path.Base(strings.Trim(item, "`"))
			id := trimMarkdownExt(name)
			if !isFiller(id) && !slices.Contains(s.DependsOn, UsableID(id)) {
				s.DependsOn = append(s.DependsOn, UsableID(id))
			}
		}
	case "commit_message", "commitmessage":
		if yamldoc.Null(value) {
			return nil
		}
		var err error
		if s.CommitMessage, err = config.ReadCommitMessage(value); err != nil {
			return yamldoc.At(value, "commit_message: %v", err)
		}
	case "target_files":
		s.addTargets(scalarLines(value))
	default:
		s.checkUnknownKey(key, value)
	}
	return nil
}
