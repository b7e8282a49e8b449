package record_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/sys/record"
)

type note struct {
	Text string `json:"text"`
}

var notes = record.Format[note]{Version: 2}

func fileWith(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "note.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestASavedRecordLoadsAgain(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "note.json")
	if _, found, err := notes.Load(path); found || err != nil {
		t.Fatalf("before saving: found %t, error %v", found, err)
	}
	if err := notes.Save(path, note{"hello"}); err != nil {
		t.Fatal(err)
	}
	if got, found, err := notes.Load(path); !found || got.Text != "hello" {
		t.Errorf("got %v, found %t, error %v", got, found, err)
	}
}

func TestAnOlderVersionLoads(t *testing.T) {
	t.Parallel()
	got, _, err := notes.Load(fileWith(t, `{"version":1,"data":{"text":"old"}}`))
	if got.Text != "old" {
		t.Errorf("got %v, error %v", got, err)
	}
}

func TestANewerRecordIsNeitherReadNorOverwritten(t *testing.T) {
	t.Parallel()
	for _, content := range []string{
		`{"version":3,"data":{"text":"x"}}`,
		`{"version":3,"data":["another shape"]}`,
	} {
		path := fileWith(t, content)
		if _, found, err := notes.Load(path); found || !record.IsNewer(err) {
			t.Errorf("load %s: found %t, error %v", content, found, err)
		}
		if err := notes.Save(path, note{}); !record.IsNewer(err) {
			t.Errorf("save over %s: %v", content, err)
		}
		if after, _ := os.ReadFile(path); string(after) != content {
			t.Errorf("%s became %s", content, after)
		}
	}
}

func TestARecordThatDoesNotParseIsDamaged(t *testing.T) {
	t.Parallel()
	for _, content := range []string{
		"", "{", `{"data":{}}`, `{"version":1,"data":7}`, `{"version":1,"data":{}} and more`,
	} {
		if _, found, err := notes.Load(fileWith(t, content)); found || !record.IsDamaged(err) {
			t.Errorf("%q: found %t, error %v", content, found, err)
		}
	}
}

type book struct {
	Title string          `json:"title,omitempty"`
	Notes map[string]note `json:"notes,omitempty"`
	Pages []note          `json:"pages,omitempty"`
}

func TestUnknownKeysSurviveAChange(t *testing.T) {
	t.Parallel()
	books := record.Format[book]{Version: 1}
	path := fileWith(t, `{"version":1,"by":"later","data":{"title":"old","id":12345678901234567890,
		"notes":{"kept":{"text":"a","by":"x"},"deleted":{"text":"b","by":"y"}},
		"pages":[{"text":"1","ink":"red"},{"text":"2","ink":"blue"}]}}`)
	stored, _, err := books.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	stored.Title = ""
	stored.Notes = map[string]note{"kept": {"changed"}}
	stored.Pages = stored.Pages[1:]
	if err := books.Save(path, stored); err != nil {
		t.Fatal(err)
	}
	want := `{"by":"later","data":{"id":12345678901234567890,"notes":{"kept":{"by":"x","text":"changed"}},"pages":[{"text":"2","ink":"blue"}]},"version":1}` + "\n"
	if got, _ := os.ReadFile(path); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
