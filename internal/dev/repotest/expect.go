package repotest

import (
	"strings"
	"testing"
)

// Equal fails the test, which goes on, unless two values are the same.
func Equal[Value comparable](t *testing.T, what string, got, want Value) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// Contains fails the test, which goes on, unless a text has a part.
func Contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is not in:\n%s", part, text)
	}
}
