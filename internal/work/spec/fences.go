package spec

import (
	"strings"

	"github.com/activework/activework/internal/sys/text"
)

// codeFence matches a line that opens or closes a block of code. Its groups are the fence and the rest of the line.
var codeFence = text.Regexp("^\\s*(`{3,}|~{3,})([^`]*)$")

// blankOutCode returns Markdown's lines, with an empty line in place of each line of a fenced block.
func blankOutCode(lines []string) []string {
	prose := make([]string, len(lines))
	opening := ""
	for i, line := range lines {
		fence := codeFence().FindStringSubmatch(line)
		switch {
		case fence == nil && opening == "":
			prose[i] = line
		case fence == nil:
		case opening == "":
			opening = fence[1]
		case strings.HasPrefix(fence[1], opening) && strings.TrimSpace(fence[2]) == "":
			opening = ""
		}
	}
	return prose
}
