package text

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a pattern when it is first called. Compiling every
// pattern up front would take a fifth of aw's start-up time.
// The pattern must be a literal, so that this package's test can check it.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
