package spec

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/glob"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/yamldoc"
)

var (
	keyLine     = regexp.MustCompile(`^["']?[\w-]+["']?\s*:`)
	targetsLine = regexp.MustCompile(`(?i)^target[-_ ]files\s*:`)
	heading     = regexp.MustCompile(`(?m)^#{1,6} +(.+)$`)
	backticked  = regexp.MustCompile("`([^`]+)`")
	pathLike    = regexp.MustCompile(`[/*\\]|\.\w\w|\w\w\.\w|file$`)
)

func (s *Spec) parse() error {
	data, err := text.Decode(s.Content)
	if err != nil {
		return err
	}
	front, body, err := split(strings.Split(string(data), "\n"))
	if match := heading.FindStringSubmatch(strings.Join(body, "\n")); match != nil {
		s.Title = strings.TrimSpace(text.Printable(match[1]))
	}
	if err != nil {
		return err
	}
	doc, err := yamldoc.Parse([]byte(strings.Join(front, "\n")))
	if err != nil {
		// People write target_files as Markdown, which is often not YAML.
		rest, items := cutTargets(front)
		if doc, err = yamldoc.Parse([]byte(strings.Join(rest, "\n"))); err == nil {
			s.addTargets(items...)
		}
	}
	if doc == nil || err != nil {
		return err
	}
	for key, value := range yamldoc.Pairs(doc.Content[0]) {
		if err := s.set(yamldoc.Key(key), value); err != nil {
			return err
		}
	}
	return nil
}

// split separates the front matter from the body. The front matter keeps its
// line numbers. Rules around plain prose are no front matter.
func split(lines []string) (front, body []string, err error) {
	start := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if start < 0 || strings.TrimSpace(lines[start]) != "---" {
		return nil, lines, nil
	}
	rest := lines[start+1:]
	end := slices.IndexFunc(rest, func(line string) bool {
		return slices.Contains([]string{"---", "..."}, strings.TrimRight(line, " \t"))
	})
	switch {
	case end < 0 && len(rest) > 0 && keyLine.MatchString(rest[0]):
		return nil, lines, errors.New(`line 1: the front matter has no closing "---"`)
	case end < 0 || !slices.ContainsFunc(rest[:end], func(line string) bool { return keyLine.MatchString(strings.TrimSpace(line)) }):
		return nil, lines, nil
	}
	return append(make([]string, start+1), rest[:end]...), rest[end+1:], nil
}

// cutTargets blanks the lines of target_files, and returns them apart. A list
// whose bracket is never closed stays, to be reported.
func cutTargets(front []string) (rest, items []string) {
	start := slices.IndexFunc(front, targetsLine.MatchString)
	if start < 0 {
		return front, nil
	}
	rest = slices.Clone(front)
	for i := start; i < len(rest) && (i == start || !keyLine.MatchString(rest[i])); i++ {
		item := strings.TrimSpace(targetsLine.ReplaceAllString(rest[i], ""))
		item, _, _ = strings.Cut(" "+strings.TrimPrefix(strings.TrimPrefix(item, "- "), "* "), " #")
		items, rest[i] = append(items, item), ""
	}
	if all := strings.Join(items, ""); strings.Count(all, "[") != strings.Count(all, "]") {
		return front, nil
	}
	return rest, items
}

func (s *Spec) set(key string, value *yaml.Node) error {
	switch key {
	case "status":
		s.Status = strings.Replace(strings.ToLower(yamldoc.Text(value)), "canceled", Cancelled, 1)
	case "depends_on":
		ids, err := yamldoc.Strings(value, glob.Split)
		for _, id := range ids {
			if id = stem(path.Base(strings.Trim(id, "`"))); !placeholder(id) {
				s.DependsOn = append(s.DependsOn, id)
			}
		}
		return err
	case "target_files":
		s.addTargets(scalars(value)...)
	}
	return nil
}

func scalars(node *yaml.Node) []string {
	found := strings.Split(yamldoc.Text(node), "\n")
	for _, child := range yamldoc.Resolve(node).Content {
		found = append(found, scalars(child)...)
	}
	return found
}

func placeholder(word string) bool {
	return slices.Contains([]string{"", "-", "none", "n/a", "tbd", "e.g", "i.e", "and/or"}, strings.ToLower(word))
}

// addTargets picks the paths out of each item: what is in backticks, a lone
// word, or the words of a sentence that look like paths.
func (s *Spec) addTargets(items ...string) {
	for _, item := range items {
		for _, match := range backticked.FindAllStringSubmatch(item, -1) {
			s.TargetFiles = append(s.TargetFiles, strings.TrimSpace(match[1]))
		}
		prose := strings.Contains(item, "`")
		item = strings.TrimSpace(backticked.ReplaceAllString(item, " "))
		if strings.HasPrefix(item, "[") {
			item = strings.TrimSuffix(item[1:], "]")
		}
		for _, part := range glob.Split(item) {
			words := strings.Fields(part)
			for _, word := range words {
				word = strings.TrimRight(strings.Trim(word, `"'():;`), `.)"'`)
				if !placeholder(word) && (len(words) == 1 && !prose || pathLike.MatchString(word) && word != "file") {
					s.TargetFiles = append(s.TargetFiles, word)
				}
			}
		}
	}
}
