package yamldoc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

var (
	tabInIndentation = text.Regexp(`^ *\t`)
	emptyCollection  = text.Regexp(`:\s+(\[\s*\]|\{\s*\})\s*(?:#.*)?$`)
	indentedOrItem   = text.Regexp(`^[ -]`)
	awaitsItem       = text.Regexp(`[\[{,]$`)
	// keyWithoutColon matches "owner me" and "owner:me".
	keyWithoutColon = text.Regexp(`^[ -]*\w+(?:[^:]|:\S)*$`)
	// valueAfter matches the dashes and the key in front of a value.
	valueAfter = text.Regexp(`^\s*(?:-\s+)*(?:[\w -]+:\s+)?`)
)

// likelyCause says what to do about the parser's message, which is for the last
// of the lines. It returns "" if it has no guess.
func likelyCause(message string, lines [][]byte) string {
	line := strings.TrimRight(string(lines[len(lines)-1]), " \r\n")
	above, aboveNumber := lastWithContent(lines[:len(lines)-1])
	empty := emptyCollection().FindStringSubmatch(above)
	says := func(words string) bool { return strings.Contains(message, words) }
	switch {
	case message == unclosedQuote:
		return "a quote that opens here is not closed"
	case tabInIndentation().MatchString(line):
		return "there is a tab in the indentation; use spaces"
	case says("escape"), says("hexdecimal"):
		return "put text that has a backslash in single quotes"
	case says("expected ',' or"):
		return "a comma or the closing bracket is missing, or the text needs quotes"
	case says("expected node content") && awaitsItem().MatchString(line):
		return "" // Something is missing, as the parser says, and quotes would not help.
	case says("expected ':'"):
		return "a key needs a colon and a space after it"
	case empty != nil && indentedOrItem().MatchString(line) && indentation(line) >= indentation(above) && !needsQuotes(line):
		return fmt.Sprintf("if this belongs to line %d, remove the %s there", aboveNumber, empty[1])
	case needsQuotes(line):
		return "put the whole value in quotes"
	case says("mapping values") && keyWithoutColon().MatchString(above):
		return fmt.Sprintf("line %d may lack a colon and a space after its key", aboveNumber)
	case says("mapping values"), says("expected key"), says("'-' indicator"), says("sequence entries"):
		return "check the indentation"
	}
	return ""
}

// lastWithContent returns the last line that is neither blank nor a comment, and its number.
func lastWithContent(lines [][]byte) (line string, number int) {
	for i, candidate := range slices.Backward(lines) {
		content := strings.TrimSpace(string(candidate))
		if content != "" && content[0] != '#' {
			return strings.TrimRight(string(candidate), " \r\n"), i + 1
		}
	}
	return "", 0
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// needsQuotes reports whether a line's value is likely to be text that YAML reads as syntax.
func needsQuotes(line string) bool {
	value := valueAfter().ReplaceAllString(line, "")
	// A value that parses alone is not what is wrong.
	failure, _ := tryLines([][]byte{[]byte("key: " + value)})
	return failure != ""
}
