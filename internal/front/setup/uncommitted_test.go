package setup_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/setup"
)

func TestEveryFileThatInitWritesCountsAsSetUp(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	repo.Run(`echo 'module app' > go.mod; echo 'go 1.24' > go.work; echo all: > Makefile; git add .; git commit -qm App`)
	result := mustInit(t, repo.Dir, setup.Options{
		Make: true, Mage: true, Claude: true, Codex: true, Gemini: true, MCP: true, GitHooks: true, HooksDir: repo.Dir + "/hooks",
	})
	repo.Run(`echo '// activework' > main.go; echo 'go 1.24' >> go.mod`)

	changed := strings.Fields(repo.Run("git ls-files --modified --others"))
	got, err := setup.UncommittedFiles(t.Context(), repo.Open("me").Repo, changed)
	repotest.Must(t, err)
	want := slices.Concat(result.Created, result.Updated)
	slices.Sort(got)
	slices.Sort(want)
	repotest.Equal(t, "the set-up files", strings.Join(got, " "), strings.Join(want, " "))
}
