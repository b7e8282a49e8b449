//go:build unix

package tests

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// releaseData holds what the released build wrote. Its README.md explains the files.
const releaseData = "testdata/release"

// These stand in a fixture for what differs from one machine to the next.
const (
	// workPlaceholder is the folder that holds the repository.
	workPlaceholder = "@WORK@"
	hostPlaceholder = "@HOST@"
	// trustPlaceholder is the name of the repository's trust record.
	trustPlaceholder = "@TRUST_RECORD@"
)

// recordedAtLabel starts the line of a fixture's comment that says when it was made.
const recordedAtLabel = "Recorded at "

// newReleaseSandbox returns a sandbox with the environment that the release was recorded in.
func newReleaseSandbox(t *testing.T) *sandbox {
	t.Helper()
	data, err := filepath.Abs(releaseData)
	if err != nil {
		t.Fatal(err)
	}
	s := newSandbox(t)
	s.env = append(s.env, "AW_OWNER=ann", "XDG_CONFIG_HOME="+s.work+"/config", "RELEASE_DATA="+data)
	return s
}

// loadFixture returns a sandbox as the released build left it a moment ago.
func loadFixture(t *testing.T, name string) *sandbox {
	t.Helper()
	return loadAgedFixture(t, name, 0)
}

// loadAgedFixture returns a sandbox as the released build left it, age ago.
func loadAgedFixture(t *testing.T, name string, age time.Duration) *sandbox {
	t.Helper()
	archive, err := txtar.ParseFile(fixturePath(name))
	if err != nil {
		t.Fatal(err)
	}
	_, stamp, _ := strings.Cut(string(archive.Comment), recordedAtLabel)
	recordedAt, err := time.Parse(time.RFC3339, strings.TrimSpace(stamp))
	if err != nil {
		t.Fatalf("read when %s was recorded: %v", name, err)
	}
	shift := (time.Since(recordedAt) - age).Truncate(time.Second)

	s := newReleaseSandbox(t)
	if err := os.RemoveAll(s.repo); err != nil {
		t.Fatal(err)
	}
	placeholders := strings.NewReplacer(workPlaceholder, s.work, hostPlaceholder, hostName(t), trustPlaceholder, trustRecordName(s))
	localize := func(text string) string { return placeholders.Replace(shiftTimes(text, shift)) }
	for _, file := range archive.Files {
		entry, err := decodeEntry(file)
		if err != nil {
			t.Fatal(err)
		}
		if err := entry.replaced(localize).write(s.work); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func fixturePath(name string) string { return filepath.Join(releaseData, "stored", name+".txtar") }

func hostName(t *testing.T) string {
	t.Helper()
	host, err := os.Hostname()
	if err != nil {
		t.Fatal(err)
	}
	return host
}

// trustRecordName is what the release calls the trust record of the sandbox's repository.
func trustRecordName(s *sandbox) string {
	hash := sha256.Sum256([]byte(filepath.Join(s.repo, ".git")))
	return fmt.Sprintf("%x", hash[:16])
}

// storedTimes are the two ways in which the release spells a time, down to the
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
