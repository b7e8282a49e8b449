package publish

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// Together, the commits' text and the template stay under the 65,536 characters that GitHub allows.
const (
	longestCommitText = 48 << 10
	longestTemplate   = 15 << 10
)

// description returns the text of a new pull request: the commits' messages, and then the repository's template.
// A "Closes #7" in one of the messages therefore closes the issue. Below is the commit that the work is built on.
func (b *branch) description(ctx context.Context, title string, commits []git.Authored, below string) (string, error) {
	template, err := readTemplate(ctx, b.w.Repo, b.hub.Repository.Kind, below)
	if err != nil {
		return "", fmt.Errorf("read the template for pull requests: %w", err)
	}
	return strings.Trim(describeCommits(title, commits)+"\n\n"+template, "\n"), nil
}

// quickAction matches a line such as "/merge", which GitLab would obey in a description.
var quickAction = text.Regexp(`(?m)^/`)

// describeCommits lists several commits. It gives a single commit's message as it is, less a subject that is the title.
func describeCommits(title string, commits []git.Authored) string {
	var items []string
	for _, commit := range commits {
		message := strings.TrimSpace(commit.Message)
		subject, body, _ := strings.Cut(message, "\n")
		switch {
		case len(commits) > 1:
			message = "- " + strings.ReplaceAll(strings.ReplaceAll(message, "\n", "\n  "), "\n  \n", "\n\n")
		case subject == title:
			message = strings.TrimSpace(body)
		}
		items = append(items, message)
	}
	described := quickAction().ReplaceAllString(strings.Join(items, "\n"), " /")
	if len(described) > longestCommitText {
		return strings.ToValidUTF8(described[:longestCommitText], "") + "…"
	}
	return described
}

// templatePaths lists where a forge looks for the default template, in order.
func templatePaths(kind forge.Kind) []string {
	folders := []string{".github/", "", "docs/"}
	switch kind {
	case forge.GitLab:
		const folder = ".gitlab/merge_request_templates/"
		return []string{folder + "Default.md", folder + "default.md", folder + "DEFAULT.md"}
	case forge.Gitea:
		folders = []string{"", ".forgejo/", ".gitea/", ".github/", "docs/"}
	}
	var paths []string
	for _, folder := range folders {
		for _, name := range []string{"pull_request_template", "PULL_REQUEST_TEMPLATE"} {
			paths = append(paths, folder+name+".md", folder+name+".txt")
		}
	}
	return paths
}

// frontMatter describes a template to Gitea, and is no part of the text.
var frontMatter = text.Regexp(`(?s)\A---\n.*?\n---(\n|\z)`)

// readTemplate returns the template in a commit, or "".
func readTemplate(ctx context.Context, repo *git.Repo, kind forge.Kind, commit string) (string, error) {
	var names []string
	for _, path := range templatePaths(kind) {
		names = append(names, commit+":"+path)
	}
	var found []byte
	err := repo.Blobs(ctx, names, func(_ int, content io.Reader) (err error) {
		if found == nil {
			found, err = io.ReadAll(io.LimitReader(content, longestTemplate))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	found, err = text.Decode(found)
	if kind == forge.Gitea {
		found = frontMatter().ReplaceAll(found, nil)
	}
	return strings.TrimSpace(string(found)), err
}
