package trust_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/trust"
)

// storedAt is when the old records of these tests were written.
var storedAt = time.Date(2020, 1, 1, 0, 0, 0, 5e8, time.UTC)

// allowInOldForm leaves a record that names no clone, and an empty git directory.
func allowInOldForm(t *testing.T, repo string) {
	t.Helper()
	allow(t, repo, verify)
	id, err := os.ReadFile(filepath.Join(repo, "activework", "trust-id"))
	repotest.Must(t, err)
	path, _ := editRecord(t, repo, fmt.Sprintf(`"clone":%q,`, id), "")
	repotest.Must(t, os.Chtimes(path, storedAt, storedAt))
	replaceClone(t, repo)
}

// fillClone gives a git directory a file and a reflog, each of some time after storedAt.
func fillClone(t *testing.T, repo string, file, reflog time.Duration) {
	t.Helper()
	description := filepath.Join(repo, "description")
	repotest.Must(t, os.WriteFile(description, nil, 0o666))
	repotest.Must(t, os.Chtimes(description, time.Time{}, storedAt.Add(file)))
	repotest.Must(t, os.Mkdir(filepath.Join(repo, "logs"), 0o777))
	line := fmt.Appendf(nil, "00 11 A B <a@b> %d +0000\tclone: from 1 2\n", storedAt.Add(reflog).Unix())
	repotest.Must(t, os.WriteFile(filepath.Join(repo, "logs", "HEAD"), line, 0o666))
}

func TestAnOldRecordHoldsOnlyForACloneThatIsOlder(t *testing.T) {
	t.Parallel()
	const moment = 100 * time.Millisecond
	for _, c := range []struct {
		name         string
		file, reflog time.Duration
		want         bool
	}{
		{"cloned just before", -moment, -moment, true},
		{"its reflog has expired since", -time.Hour, time.Hour, true},
		{"restored from an archive", time.Hour, -time.Hour, true},
		{"cloned just after", moment, moment, false},
		{"cloned later", time.Hour, time.Hour, false},
	} {
		repo := t.TempDir()
		allowInOldForm(t, repo)
		fillClone(t, repo, c.file, c.reflog)
		for _, check := range []string{"first", "second"} {
			if got := trust.Allowed(repo, verify); got != c.want {
				t.Errorf("%s: the %s check says %t", c.name, check, got)
			}
		}
		if trust.Allowed(repo, agent) {
			t.Errorf("%s: another setting is trusted", c.name)
		}
	}
}

func TestAnOldRecordStaysWithTheCloneThatHasUsedIt(t *testing.T) {
	t.Parallel()
	repo := t.TempDir()
	allowInOldForm(t, repo)
	fillClone(t, repo, -time.Hour, -time.Hour)
	if !trust.Allowed(repo, verify) {
		t.Fatal("the first clone is not trusted")
	}
	replaceClone(t, repo)
	fillClone(t, repo, -time.Hour, -time.Hour)
	if trust.Allowed(repo, verify) {
		t.Error("an older clone that was moved to the path is trusted")
	}
}
