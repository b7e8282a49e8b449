package git

import (
	"fmt"
	"strings"
)

// quotePath writes a path in git's C-style quotes, for input that has no -z form.
// Go's own quoting will not do: git knows neither \u nor \x.
//
// Nothing here undoes the quotes, because every path that we read from git comes with -z.
func quotePath(path string) string {
	var quoted strings.Builder
	quoted.WriteByte('"')
	for _, char := range []byte(path) {
		switch {
		case char == '"' || char == '\\':
			quoted.WriteByte('\\')
			quoted.WriteByte(char)
		case char < ' ' || char > '~':
			fmt.Fprintf(&quoted, `\%03o`, char)
		default:
			quoted.WriteByte(char)
		}
	}
	quoted.WriteByte('"')
	return quoted.String()
}
