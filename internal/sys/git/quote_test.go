package git

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// awkwardNames are those that git and Go would quote in different ways, or that end an entry of a list.
var awkwardNames = []string{"wide\u3000space", "a:b", `a"b`, `a\b`, "a\nb", "a\r", "a b", "bad\xff\x017"}

func TestARepositoryUnderAnyNameLendsItsObjects(t *testing.T) {
	t.Parallel()
	for _, name := range awkwardNames {
		dir := filepath.Join(t.TempDir(), name)
		if err := os.Rename(newRepo(t).Root, dir); err != nil {
			t.Logf("this filesystem has no name %q: %v", name, err)
			continue
		}
		repo, err := Open(t.Context(), dir, Caller{ID: "test"})
		if err != nil {
			t.Fatalf("%q: %v", name, err)
		}
		quarantine, err := repo.Quarantined()
		if err != nil {
			t.Fatal(err)
		}
		head, err := quarantine.ResolveCommit(t.Context(), "HEAD")
		quarantine.Close()
		if err != nil || head == "" {
			t.Fatalf("%q: HEAD is %q under quarantine, with error %v", name, head, err)
		}
		trials, err := repo.TryMerges(t.Context(), []Span{{From: head, To: head}})
		if err != nil || trials[0].Tree == "" {
			t.Errorf("%q: got the merges %v, and error %v", name, trials, err)
		}
	}
}

func TestAFileOfAnyNameIsStoredAndFound(t *testing.T) {
	t.Parallel()
	repo := newRepo(t)
	for _, name := range awkwardNames {
		if err := os.WriteFile(filepath.Join(repo.Root, name), []byte(name), 0o666); err != nil {
			t.Logf("this filesystem has no name %q: %v", name, err)
			continue
		}
		stored, err := repo.StoreFiles(t.Context(), []string{name})
		if err != nil {
			t.Fatalf("%q: %v", name, err)
		}
		tree, err := repo.TreeWithFiles(t.Context(), "HEAD", []string{name}, filepath.Join(t.TempDir(), "index"))
		if err != nil {
			t.Fatalf("%q: %v", name, err)
		}

		// HEAD lacks the file, so git repeats its name before the next answer.
		ids, err := repo.BlobsAt(t.Context(), []string{"HEAD", tree}, name)
		if want := []string{"", stored[0]}; err != nil || !slices.Equal(ids, want) {
			t.Errorf("%q: got the blobs %q, want %q; error %v", name, ids, want, err)
		}
		contents := make([]string, 2)
		err = repo.Blobs(t.Context(), []string{"HEAD:" + name, tree + ":" + name}, func(i int, blob io.Reader) error {
			content, err := io.ReadAll(blob)
			contents[i] = string(content)
			return err
		})
		if err != nil || !slices.Equal(contents, []string{"", name}) {
			t.Errorf("%q: got the contents %q, and error %v", name, contents, err)
		}
	}
}
