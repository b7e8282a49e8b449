package publish

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/git"
)

func TestCommitsAreDescribed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		messages []string
		want     string
	}{
		{[]string{"Title\n\nCloses #7\n"}, "Closes #7"},
		{[]string{"Fix #7\n"}, "Fix #7"},
		{[]string{"Title\n\nWhy\n\nCloses #7\n", "Test it\n"}, "- Title\n\n  Why\n\n  Closes #7\n- Test it"},
		{[]string{"Title\n\nRun it:\n/merge\n"}, "Run it:\n /merge"},
		{[]string{"Title\n\n" + strings.Repeat("é", longestCommitText)}, strings.Repeat("é", longestCommitText/2) + "…"},
	} {
		var commits []git.Authored
		for _, message := range c.messages {
			commits = append(commits, git.Authored{Message: message})
		}
		repotest.Equal(t, "description", describeCommits("Title", commits), c.want)
	}
}

func TestEachForgeHasItsOwnTemplate(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	repo.Run(`mkdir -p .github .gitea .gitlab/merge_request_templates
		printf 'For GitHub\r\nand more\r\n' > .github/PULL_REQUEST_TEMPLATE.md
		printf -- '---\nname: Default\n---\nFor Gitea\n' > .gitea/pull_request_template.md
		echo For GitLab > .gitlab/merge_request_templates/Default.md
		git add . && git commit -qm Templates`)
	for kind, want := range map[forge.Kind]string{forge.GitHub: "For GitHub\nand more", forge.GitLab: "For GitLab", forge.Gitea: "For Gitea"} {
		got, err := readTemplate(t.Context(), repo.Open("me").Repo, kind, "HEAD")
		repotest.Must(t, err)
		repotest.Equal(t, string(kind), got, want)
	}
}
