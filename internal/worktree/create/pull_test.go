package create

import (
	"testing"
)

func TestWhichNamesReferToAPullRequest(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]bool{
		"pr:12": true, "PR:#12": true, "mr:7": true, "https://github.com/ann/app/pull/12": true,
		"pr-12": false, "pr:": false, "pr:12a": false, "12": false, "https://github.com/ann/app": false,
	} {
		if got := NamesPull(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
