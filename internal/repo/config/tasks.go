package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// maxRounds keeps a slip of the finger from running an agent for days.
const maxRounds = 100

// ParseRounds reads a number of rounds, from the configuration or from a flag.
func ParseRounds(written string) (int, error) {
	count, err := strconv.Atoi(written)
	if err != nil || count < 0 || count > maxRounds {
		return 0, fmt.Errorf("expected a whole number from 0 to %d", maxRounds)
	}
	return count, nil
}

// rounds reads a number of rounds.
func rounds(field **int) reader {
	return func(node *yaml.Node) error {
		count, err := ParseRounds(yamldoc.Text(node))
		if err != nil {
			return fmt.Errorf("%w, not %q", err, node.Value)
		}
		*field = &count
		return nil
	}
}

// arguments reads a program's arguments: a list of them, or one line that is split at blanks.
func arguments(field *[]string) reader {
	return func(node *yaml.Node) (err error) {
		if node.Kind == yaml.ScalarNode {
			*field, err = splitWords(node.Value)
			return err
		}
		if node.Kind != yaml.SequenceNode || node.Decode(field) != nil {
			return errors.New("expected a list of arguments, such as [--model, opus]")
		}
		if len(*field) < len(node.Content) { // Decoding has dropped an item that YAML reads as null.
			return errors.New("an argument is empty, ~ or null; put it in quotes, or remove it")
		}
		return nil
	}
}

// splitWords splits a line at blanks. It refuses quotes and the like, since no shell will read them.
func splitWords(line string) ([]string, error) {
	if strings.ContainsAny(line, "'\"\\$`") {
		return nil, errors.New("no shell reads these arguments: write them as a list, such as [--model, opus]")
	}
	return strings.Fields(line), nil
}

// commitMessage reads the template for the commit messages of tasks.
func commitMessage(field *string) reader {
	return func(node *yaml.Node) (err error) {
		*field, err = ReadCommitMessage(node)
		return err
	}
}

var (
	messagePlaceholder = text.Regexp(`\$?\{\{? *\w+ *\}\}?`)
	// issueNumber matches a YAML comment that was meant as part of a message, as in "Fix #12" or "Fix #{id}".
	issueNumber = text.Regexp(`^#[\d{]`)
)

// ReadCommitMessage reads the value of commit_message, which a spec may have too.
func ReadCommitMessage(node *yaml.Node) (string, error) {
	if node.Kind != yaml.ScalarNode {
		return "", errors.New(`expected text; put the value in quotes, as in "{id}: {title}"`)
	}
	if isUnquoted := node.Style == 0; isUnquoted && issueNumber().MatchString(node.LineComment) {
		return "", errors.New("YAML reads everything from the # on as a comment; put the value in quotes")
	}
	for _, found := range messagePlaceholder().FindAllString(node.Value, -1) {
		if found != "{id}" && found != "{title}" {
			return "", fmt.Errorf("unknown placeholder %s; use {id} and {title}", found)
		}
	}
	return strings.TrimSpace(node.Value), nil
}
