//go:build unix

package tests

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// releasedCommit is the release that testdata/release pins.
const releasedCommit = "3abb8432ae9e1b5fb34ee52d079497f3fc25159d"

var recordRelease = flag.Bool("record-release", false, "build the release from git's history, and record testdata/release with it")

// TestRecord is the generator of testdata/release. It builds the release
// itself, so that no other build can write those files.
func TestRecord(t *testing.T) {
	if !*recordRelease {
		t.Skip("runs only with -record-release")
	}
	if runtime.GOOS != "linux" {
		t.Fatal("the recipes need Linux")
	}
	plain, withSeams := buildRelease(t)

	recipes, err := filepath.Glob(filepath.Join(releaseData, "recipes", "*.sh"))
	if err != nil {
		t.Fatal(err)
	}
	for _, recipe := range recipes {
		name := strings.TrimSuffix(filepath.Base(recipe), ".sh")
		t.Run("stored/"+name, func(t *testing.T) { recordFixture(t, newRecordingSandbox(t, withSeams), name) })
	}
	for _, path := range transcriptPaths(t) {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run("answers/"+name, func(t *testing.T) { recordTranscript(t, newRecordingSandbox(t, plain), path) })
	}
	t.Run("flags", func(t *testing.T) { recordFlags(t, newRecordingSandbox(t, plain)) })
}

// buildReleaseScript builds the commit $1 in the folder $2.
const buildReleaseScript = `git archive --output="$2/source.tar" "$1"
cd "$2"
tar -xf source.tar
go build -buildvcs=false -o plain/aw ./cmd/aw
go test -c -o with-seams/aw ./tests`

// buildRelease returns two folders that each hold the release as "aw": the
// program itself, and its test binary, which obeys TEST_AT.
func buildRelease(t *testing.T) (plain, withSeams string) {
	dir := t.TempDir()
	cmd := exec.Command("sh", "-ec", buildReleaseScript, "sh", releasedCommit, dir)
	cmd.Dir = ".."
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", releasedCommit, err, out)
	}
	return filepath.Join(dir, "plain"), filepath.Join(dir, "with-seams")
}

// newRecordingSandbox returns a sandbox whose aw is the one in the folder bin.
func newRecordingSandbox(t *testing.T, bin string) *sandbox {
	s := newReleaseSandbox(t)
	s.env = append(s.env, "PATH="+bin+":"+os.Getenv("PATH"), "TZ=UTC")
	s.expect("command -v aw", filepath.Join(bin, "aw"))
	return s
}

// recordFixture runs a recipe, and archives all that it leaves in the sandbox.
func recordFixture(t *testing.T, s *sandbox, name string) {
	s.run(`. "$RELEASE_DATA/recipe-tools.sh"
		make_repository
		. "$RELEASE_DATA/recipes/` + name + `.sh"
		await_background_deletion`)
	entries, err := readEntries(s.work)
	if err != nil {
		t.Fatal(err)
	}

	archive := &txtar.Archive{Comment: fmt.Appendf(nil, "What %.7s left after recipes/%s.sh. Generated; do not edit.\n%s%s\n",
		releasedCommit, name, recordedAtLabel, time.Now().UTC().Format(time.RFC3339))}
	for _, entry := range withoutImpliedFolders(entries) {
		if top, _, _ := strings.Cut(entry.path, "/"); top == "home" {
			continue // Every sandbox brings its own.
		}
		entry = entry.replaced(func(text string) string { return withPlaceholders(s, text) })
		if strings.Contains(entry.content, s.work) {
			t.Fatalf("%s is not text, and holds the sandbox's path", entry.path)
		}
		archive.Files = append(archive.Files, encodeEntry(entry))
	}
	writeRecording(t, fixturePath(name), string(txtar.Format(archive)))
}

var (
	// storedHost matches the host of a process in YAML or JSON.
	storedHost = regexp.MustCompile(`(\bhost"?: ?"?)[\w.-]+`)
	// storedBoot matches the start of a process: its ticks, boot and pid namespace.
	storedBoot = regexp.MustCompile(`(\bpid_started"?: ?"?\d+)/\w+/\d+`)
)

// withPlaceholders takes this machine out of text. A process comes to be from
// an earlier boot, so it has ended wherever the fixture is loaded.
func withPlaceholders(s *sandbox, text string) string {
	text = strings.ReplaceAll(text, s.work, workPlaceholder)
	text = strings.ReplaceAll(text, trustRecordName(s), trustPlaceholder)
	text = storedHost.ReplaceAllString(text, "${1}"+hostPlaceholder)
	return storedBoot.ReplaceAllString(text, "${1}/00000000/0")
}

// recordTranscript plays a transcript, and replaces its answers.
func recordTranscript(t *testing.T, s *sandbox, path string) {
	var out strings.Builder
	for _, step := range readTranscript(t, path) {
		out.WriteString(step.line + "\n")
		answer := step.play(s)
		if answer == nil {
			continue
		}
		text, err := answer.format()
		if err != nil {
			t.Fatal(err)
		}
		out.WriteString(text)
	}
	writeRecording(t, path, out.String())
}

func recordFlags(t *testing.T, s *sandbox) {
	writeRecording(t, releasedFlagsPath, s.run(`sh "$RELEASE_DATA/list-flags.sh"`)+"\n")
}

func writeRecording(t *testing.T, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}
