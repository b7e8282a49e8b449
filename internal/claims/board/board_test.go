package board

import (
	"strings"
	"testing"
)

func TestABoardReadsBackTheSame(t *testing.T) {
	t.Parallel()
	for _, task := range []string{"yes", "a: b", "# c", "two\n  lines\n", "日本語"} {
		written := Board{Version: Version, Claims: []Entry{{ID: "a", Task: task, Files: []string{task}, Holder: Holder{Clone: "c"}}}}
		data, err := written.Encode()
		if err != nil {
			t.Fatal(err)
		}
		if read, err := Parse(data); err != nil || !read.Same(written) {
			t.Errorf("%q came back as %+v, %v", task, read, err)
		}
	}
}

func TestAFileThatIsNoBoardIsAnError(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"":                                "empty",
		"claims: []":                      "no format version",
		"version: 2\nclaims: new shape":   "upgrade activework",
		"version: 1\nclaims: [{task: a}]": "cc_id",
	} {
		if _, err := Parse([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestWhenACloneHasNothingToRun(t *testing.T) {
	t.Parallel()
	var b Board
	b.PutTask(Task{ID: "done", Hash: "v1", Run: "r1", Holder: Holder{Clone: "ann"}})
	b.PutTask(Task{ID: "done", Hash: "v2", Run: "r2", Holder: Holder{Clone: "ann"}})
	b.PutTask(Task{ID: "failed", Hash: "v1", Run: "r3", Failed: true, Holder: Holder{Clone: "ann"}})
	for _, test := range []struct {
		id, hash, clone, retry string
		want                   bool
	}{
		{id: "done", hash: "v2", clone: "bob", want: true},
		{id: "done", hash: "v2", clone: "bob", retry: "r2", want: true},
		{id: "done", hash: "v1", clone: "bob", want: true},
		{id: "done", hash: "v1", clone: "ann"},
		{id: "done", hash: "v3", clone: "bob"},
		{id: "failed", hash: "v1", clone: "bob", want: true},
		{id: "failed", hash: "v1", clone: "bob", retry: "r3"},
		{id: "failed", hash: "v1", clone: "bob", retry: "r1", want: true},
		{id: "unknown", hash: "v1", clone: "bob"},
	} {
		if got := b.TaskNamed(test.id).LeavesNothingToRun(test.hash, test.clone, test.retry); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
