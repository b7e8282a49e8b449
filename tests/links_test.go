//go:build unix

package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	linkTarget  = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages, err := doublestar.FilepathGlob("../{*.md,docs/**/*.md}")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no page: %v", err)
	}
	for _, page := range pages {
		source, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range linkTarget.FindAllStringSubmatch(string(source), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			content, err := os.ReadFile(target)
			if err != nil || anchor != "" && !slices.Contains(anchorsIn(string(content)), anchor) {
				t.Errorf("%s links to %s, which does not exist", page, link[1])
			}
		}
	}
}

// anchorsIn returns the anchors that a page's headings get.
func anchorsIn(page string) []string {
	var anchors []string
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
