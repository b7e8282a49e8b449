//go:build unix

package tests

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// These start the lines of an archive's comment that the loader reads.
const (
	// recordedAtLabel is followed by the time when the recipe ended.
	recordedAtLabel = "Recorded at "
	// modifiedLabel is followed by a file's time in nanoseconds, and its path.
	modifiedLabel = "Modified "
)

// storedFixture is all that a recipe left in its sandbox.
type storedFixture struct {
	recordedAt time.Time
	entries    []archiveEntry
	// modified has, by path, the times of the files that a record knows by their time.
	modified map[string]time.Time
}

// newReleaseSandbox returns a sandbox with the environment that the releases were recorded in.
func newReleaseSandbox(t *testing.T) *sandbox {
	t.Helper()
	s := newSandbox(t)
	tools := filepath.Join(module, "tests", releaseData, "tools")
	s.env = append(s.env, "AW_OWNER=ann", "XDG_CONFIG_HOME="+s.work+"/config", "RELEASE_TOOLS="+tools)
	return s
}

// loadFixture returns a sandbox as a released build left it a moment ago. It runs
// no aw there. The name is as in "179e824/history".
func loadFixture(t *testing.T, name string) *sandbox {
	t.Helper()
	return loadAgedFixture(t, name, 0)
}

// loadAgedFixture returns a sandbox as a released build left it, age ago.
func loadAgedFixture(t *testing.T, name string, age time.Duration) *sandbox {
	t.Helper()
	fixture, err := readFixture(name)
	if err != nil {
		t.Fatalf("read the fixture %s: %v", name, err)
	}
	fixture.skipIfUnusable(t)

	s := newReleaseSandbox(t)
	if err := os.RemoveAll(s.repo); err != nil {
		t.Fatal(err)
	}
	if err := fixture.unpack(s.work, age); err != nil {
		t.Fatalf("load the fixture %s: %v", name, err)
	}
	return s
}

func readFixture(name string) (*storedFixture, error) {
	archive, err := txtar.ParseFile(fixturePath(name))
	if err != nil {
		return nil, err
	}
	fixture := &storedFixture{modified: map[string]time.Time{}}
	for line := range strings.SplitSeq(string(archive.Comment), "\n") {
		if err := fixture.readCommentLine(line); err != nil {
			return nil, fmt.Errorf("read the line %q: %w", line, err)
		}
	}
	for _, file := range archive.Files {
		entry, err := decodeEntry(file)
		if err != nil {
			return nil, err
		}
		fixture.entries = append(fixture.entries, entry)
	}
	return fixture, nil
}

func (f *storedFixture) readCommentLine(line string) (err error) {
	if stamp, found := strings.CutPrefix(line, recordedAtLabel); found {
		f.recordedAt, err = time.Parse(time.RFC3339, stamp)
	}
	if rest, found := strings.CutPrefix(line, modifiedLabel); found {
		var nanoseconds int64
		var path string
		_, err = fmt.Sscanf(rest, "%d %q", &nanoseconds, &path)
		f.modified[path] = time.Unix(0, nanoseconds)
	}
	return err
}

// skipIfUnusable skips the test if this machine lacks something that the fixture needs.
func (f *storedFixture) skipIfUnusable(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("git-lfs"); err != nil && mentions(f.entries, `[filter "lfs"]`) {
		t.Skip("the fixture needs git-lfs")
	}
	if _, err := startOfTestProcess(); err != nil && mentions(f.entries, startedPlaceholder) {
		t.Skipf("the fixture has a live process, which needs Linux: %v", err)
	}
}

// mentions reports whether any entry has a text in its content.
func mentions(entries []archiveEntry, text string) bool {
	return slices.ContainsFunc(entries, func(entry archiveEntry) bool { return strings.Contains(entry.content, text) })
}

// unpack writes the fixture into the folder work, as if its recipe had ended there age ago.
func (f *storedFixture) unpack(work string, age time.Duration) error {
	here, err := describeMachine(work)
	if err != nil {
		return err
	}
	shift := (time.Since(f.recordedAt) - age).Truncate(time.Second)
	entries := replacedInAll(f.entries, func(text string) string { return here.fillPlaceholders(shiftTimes(text, shift)) })

	entries, err = fillCloneID(work, entries)
	if err != nil {
		return fmt.Errorf("give the clone its id: %w", err)
	}
	entries, err = rebuildObjects(entries)
	if err != nil {
		return fmt.Errorf("rebuild the shared claims: %w", err)
	}
	for _, entry := range slices.DeleteFunc(slices.Clone(entries), isTrustRecord) {
		if err := entry.write(work); err != nil {
			return err
		}
	}
	for path, modified := range f.modified {
		if err := os.Chtimes(filepath.Join(work, path), modified, modified); err != nil {
			return err
		}
	}
	if err := resealSpares(work, entries); err != nil {
		return fmt.Errorf("seal the spares: %w", err)
	}
	return writeTrustRecords(work, entries)
}

// storedTimes are the two ways in which the releases spell a time, down to the
// second: in a record, and at the start of an id.
var storedTimes = []struct {
	pattern *regexp.Regexp
	layout  string
}{
	{regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`), "2006-01-02T15:04:05"},
	{regexp.MustCompile(`\d{8}-\d{6}`), "20060102-150405"},
}

// shiftTimes moves every stored time in text, so that a fixture never expires.
func shiftTimes(text string, shift time.Duration) string {
	for _, spelling := range storedTimes {
		text = spelling.pattern.ReplaceAllStringFunc(text, func(match string) string {
			stored, err := time.Parse(spelling.layout, match)
			if err != nil {
				return match
			}
			return stored.Add(shift).Format(spelling.layout)
		})
	}
	return text
}
