package git

import "testing"

func TestRefsThatStandForPullRequests(t *testing.T) {
	refspecs := Refspecs{
		"+refs/heads/*:refs/remotes/origin/*",
		"+refs/pull/*/head:refs/remotes/origin/review/*",
		"refs/merge-requests/7/head:refs/heads/seven",
		"+refs/*:refs/remotes/all/*",
		"^refs/heads/skipped",
	}
	for ref, want := range map[string]bool{
		"refs/pull/12/head":             true,
		"refs/merge-requests/12/head":   true,
		"refs/remotes/origin/review/12": true,
		"refs/heads/seven":              true,
		"refs/remotes/all/pull/12/head": true,
		"refs/remotes/all/heads/main":   false,
		"refs/remotes/origin/pull/12":   true,
		"refs/remotes/origin/pull/fix":  false,
		"refs/heads/main":               false,
	} {
		if got := refspecs.MapsPullTo(ref); got != want {
			t.Errorf("%s: got %v, want %v", ref, got, want)
		}
	}
}
