//go:build unix

package tests

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

var recordRelease = flag.String("record-release", "", "build this release from git's history, and record its folder in testdata/release")

// TestRecord is the generator of testdata/release. It builds the release
// itself, so that no other build can write those files.
func TestRecord(t *testing.T) {
	if *recordRelease == "" {
		t.Skip("runs only with -record-release")
	}
	if runtime.GOOS != "linux" {
		t.Fatal("the recipes need Linux")
	}
	at := slices.IndexFunc(pinnedReleases, func(release pinnedRelease) bool { return release.name == *recordRelease })
	if at < 0 {
		t.Fatalf("%s is not among pinnedReleases", *recordRelease)
	}
	release := pinnedReleases[at]
	plain, withSeams := buildRelease(t, release)

	for _, name := range release.stems(t, "recipes", ".sh") {
		t.Run("stored/"+name, func(t *testing.T) { recordFixture(t, newRecordingSandbox(t, withSeams), release, name) })
	}
	for _, name := range release.stems(t, "answers", ".txt") {
		t.Run("answers/"+name, func(t *testing.T) { recordTranscript(t, newRecordingSandbox(t, plain), release, name) })
	}
	t.Run("flags", func(t *testing.T) { recordFlags(t, newRecordingSandbox(t, plain), release) })
}

// buildReleaseScript builds the commit $1 in the folder $2.
const buildReleaseScript = `git archive --output="$2/source.tar" "$1"
cd "$2"
tar -xf source.tar
go build -trimpath -buildvcs=false -o plain/aw ./cmd/aw
go test -trimpath -c -o with-seams/aw ./tests`

// buildRelease returns two folders that each hold the release as "aw": the
// program itself, and its test binary, which obeys TEST_AT.
func buildRelease(t *testing.T, release pinnedRelease) (plain, withSeams string) {
	dir := t.TempDir()
	cmd := exec.Command("sh", "-ec", buildReleaseScript, "sh", release.commit, dir)
	cmd.Dir = ".."
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", release.name, err, out)
	}
	return filepath.Join(dir, "plain"), filepath.Join(dir, "with-seams")
}

// newRecordingSandbox returns a sandbox whose aw is the one in the folder bin.
func newRecordingSandbox(t *testing.T, bin string) *sandbox {
	s := newReleaseSandbox(t)
	s.env = append(s.env, "PATH="+bin+":"+testPath(), "TZ=UTC")
	s.expect("command -v aw", filepath.Join(bin, "aw"))
	return s
}

// recordFixture runs a recipe, and archives all that it leaves in the sandbox.
func recordFixture(t *testing.T, s *sandbox, release pinnedRelease, name string) {
	s.env = append(s.env, "RELEASE_DATA="+filepath.Join(module, "tests", release.path()))
	s.run(`. "$RELEASE_TOOLS/recipe-tools.sh"
		make_repository
		. "$RELEASE_DATA/recipes/` + name + `.sh"
		await_background_deletion`)
	entries, err := readEntries(s.work)
	if err != nil {
		t.Fatal(err)
	}
	entries = slices.DeleteFunc(withoutImpliedFolders(entries), func(entry archiveEntry) bool {
		top, _, _ := strings.Cut(entry.path, "/")
		return top == "home" || entry.path == ".tmp" // Every sandbox brings its own.
	})
	here, err := describeMachine(s.work)
	if err != nil {
		t.Fatal(err)
	}

	comment := fmt.Sprintf("What %s left after recipes/%s.sh. Generated; do not edit.\n", release.name, name)
	comment += recordedAtLabel + time.Now().UTC().Format(time.RFC3339) + "\n"
	comment += listKnownTimes(t, s.work, entries)
	archive := &txtar.Archive{Comment: []byte(comment)}
	entries = here.withoutPathHashes(withClaimsAsText(s, entries))
	for _, entry := range replacedInAll(entries, here.withPlaceholders) {
		checkNoTrace(t, here, entry)
		archive.Files = append(archive.Files, encodeEntry(entry))
	}
	writeRecording(t, fixturePath(release.name+"/"+name), string(txtar.Format(archive)))
}

// listKnownTimes returns a line for each file whose time is in a record. The
// plan of an interrupted move tells by that time whether the file was edited.
func listKnownTimes(t *testing.T, work string, entries []archiveEntry) string {
	var lines strings.Builder
	for _, entry := range entries {
		info, err := os.Lstat(filepath.Join(work, entry.path))
		if err != nil {
			t.Fatal(err)
		}
		modified := info.ModTime().UnixNano()
		if info.Mode().IsRegular() && mentions(entries, strconv.FormatInt(modified, 10)) {
			fmt.Fprintf(&lines, "%s%d %q\n", modifiedLabel, modified, entry.path)
		}
	}
	return lines.String()
}

// checkNoTrace fails if an entry still has a path of this machine, its host name or the account's name.
func checkNoTrace(t *testing.T, here testMachine, entry archiveEntry) {
	content := entry.content
	if inflated, err := inflate(content); err == nil {
		content = inflated
	}
	account, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	traces := []string{here.work, module, account.Username + "@"}
	for _, trace := range traces {
		if strings.Contains(content, trace) {
			t.Fatalf("%s has %q in it", entry.path, trace)
		}
	}
	// A short name can turn up in binary data by chance, so it must stand as a word does in text.
	hostAsWord := regexp.MustCompile(`[ "'@]` + regexp.QuoteMeta(here.host) + `[\s"'/>]`)
	if hostAsWord.MatchString(content) {
		t.Fatalf("%s has the host name in it", entry.path)
	}
}

// recordTranscript plays a transcript, and replaces its answers.
func recordTranscript(t *testing.T, s *sandbox, release pinnedRelease, name string) {
	path := release.path("answers", name+".txt")
	var out strings.Builder
	for _, step := range readTranscript(t, path) {
		out.WriteString(step.line + "\n")
		answer := step.play(s, release)
		if answer == nil {
			continue
		}
		text, err := answer.format()
		if err != nil {
			t.Fatal(err)
		}
		out.WriteString(text)
	}
	here, err := describeMachine(s.work)
	if err != nil {
		t.Fatal(err)
	}
	checkNoTrace(t, here, archiveEntry{path: path, content: out.String()})
	writeRecording(t, path, out.String())
}

func recordFlags(t *testing.T, s *sandbox, release pinnedRelease) {
	writeRecording(t, release.path("flags.txt"), s.run(`sh "$RELEASE_TOOLS/list-flags.sh"`)+"\n")
}

func writeRecording(t *testing.T, path, content string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}
