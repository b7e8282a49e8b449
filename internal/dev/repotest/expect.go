package repotest

import (
	"strings"
	"testing"
)

// Equal reports an error unless two values are the same. The test goes on.
func Equal[Value comparable](t *testing.T, what string, got, want Value) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// Contains reports an error unless text contains part. The test goes on.
func Contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is not in:\n%s", part, text)
	}
}
