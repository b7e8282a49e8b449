package trust_test

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/repo/trust"
	"github.com/activework/activework/internal/sys/record"
)

var (
	verify = trust.Setting{Key: "verify", Command: "make test"}
	agent  = trust.Setting{Key: "agent", Command: "my-agent"}
)

// TestMain keeps the records out of the user's own folder. Each test has a
// repository, and so a record, of its own.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "aw-trust-")
	if err != nil {
		log.Fatal(err)
	}
	if err := os.Setenv("XDG_CONFIG_HOME", dir); err != nil {
		log.Fatal(err)
	}
	m.Run()
	os.RemoveAll(dir)
}

func allow(t *testing.T, repo string, settings ...trust.Setting) {
	t.Helper()
	if err := trust.Allow(repo, settings); err != nil {
		t.Fatal(err)
	}
}

// editRecord replaces text in the record that names repo. It returns the
// record's path and new content.
func editRecord(t *testing.T, repo, from, to string) (path, content string) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "activework", "trusted", "*.json"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(data), repo) {
			continue
		}
		content := strings.Replace(string(data), from, to, 1)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path, content
	}
	t.Fatalf("no record names %s", repo)
	return "", ""
}

func TestTrustCoversOneCommandUnderOneKeyInOneRepository(t *testing.T) {
	t.Parallel()
	repo := t.TempDir()
	allow(t, repo, verify)
	if !trust.Allowed(repo, verify) {
		t.Error("the allowed setting is not trusted")
	}
	if trust.Allowed(repo, trust.Setting{Key: verify.Key, Command: "make other"}) {
		t.Error("a changed command is trusted")
	}
	if trust.Allowed(repo, trust.Setting{Key: "agent", Command: verify.Command}) {
		t.Error("the command is trusted under another key")
	}
	if trust.Allowed(t.TempDir(), verify) {
		t.Error("the setting is trusted in another repository")
	}
}

func TestAllowReplacesWhatWasTrustedBefore(t *testing.T) {
	t.Parallel()
	repo := t.TempDir()
	allow(t, repo, verify, agent)
	allow(t, repo, agent)
	if trust.Allowed(repo, verify) || !trust.Allowed(repo, agent) {
		t.Error("want only the agent to be trusted")
	}
}

func TestADamagedRecordTrustsNothingUntilAllowReplacesIt(t *testing.T) {
	t.Parallel()
	repo := t.TempDir()
	allow(t, repo, verify)
	editRecord(t, repo, "{", "[")
	if trust.Allowed(repo, verify) {
		t.Error("the damaged record is trusted")
	}
	allow(t, repo, verify)
	if !trust.Allowed(repo, verify) {
		t.Error("the damaged record was not replaced")
	}
}

func TestARecordFromANewerReleaseIsNeitherTrustedNorOverwritten(t *testing.T) {
	t.Parallel()
	repo := t.TempDir()
	allow(t, repo, verify)
	path, before := editRecord(t, repo, `"version":1`, `"version":2`)
	if trust.Allowed(repo, verify) {
		t.Error("the record is trusted")
	}
	if err := trust.Allow(repo, []trust.Setting{agent}); !record.IsNewer(err) {
		t.Errorf("Allow returned %v", err)
	}
	if after, err := os.ReadFile(path); err != nil || string(after) != before {
		t.Errorf("the record became %s, error %v", after, err)
	}
}

func TestAKeyFromANewerReleaseIsKept(t *testing.T) {
	t.Parallel()
	repo := t.TempDir()
	allow(t, repo, verify)
	const unknown = `"note":"mine"`
	path, _ := editRecord(t, repo, `"data":{`, `"data":{`+unknown+",")
	if !trust.Allowed(repo, verify) {
		t.Error("the record is not trusted")
	}
	allow(t, repo, agent)
	if after, err := os.ReadFile(path); !strings.Contains(string(after), unknown) {
		t.Errorf("the record became %s, error %v", after, err)
	}
}

func TestAnotherCloneAtTheSamePathIsNotTrusted(t *testing.T) {
	t.Parallel()
	repo := t.TempDir()
	allow(t, repo, verify)
	replaceClone(t, repo)
	if trust.Allowed(repo, verify) {
		t.Error("the new clone has inherited the trust")
	}
	allow(t, repo, agent)
	if trust.Allowed(repo, verify) || !trust.Allowed(repo, agent) {
		t.Error("want only the agent to be trusted")
	}
}

// replaceClone puts an empty git directory in the place of repo.
func replaceClone(t *testing.T, repo string) {
	t.Helper()
	if err := os.RemoveAll(repo); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(repo, 0o777); err != nil {
		t.Fatal(err)
	}
}
