package setup

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// UncommittedFiles picks activework's set-up out of the uncommitted paths of the main checkout: the files that only
// activework reads, and the files that Init has added to since the last commit.
func UncommittedFiles(ctx context.Context, repo *git.Repo, changed []string) ([]string, error) {
	var found []string
	for _, file := range changed {
		isSetUp, err := hasUncommittedSetUp(ctx, repo, file)
		if err != nil {
			return nil, fmt.Errorf("look for activework's set-up in %s: %w", file, err)
		}
		if isSetUp {
			found = append(found, file)
		}
	}
	needed := filesNeededBy(found)
	for _, file := range changed {
		if slices.Contains(needed, file) && !slices.Contains(found, file) {
			found = append(found, file)
		}
	}
	return found, nil
}

func hasUncommittedSetUp(ctx context.Context, repo *git.Repo, file string) (bool, error) {
	if slices.Contains([]string{config.FileName, workspace.IncludeFile, makeInclude}, file) {
		return true, nil
	}
	texts := textsThatInitAdds(file)
	if len(texts) == 0 {
		return false, nil
	}
	present, err := disk.ReadRegular(filepath.Join(repo.Root, file))
	if disk.Absent(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	committed, err := repo.CommittedFile(ctx, file)
	if err != nil {
		return false, err
	}
	isNew := func(text string) bool {
		return bytes.Contains(present, []byte(text)) && !bytes.Contains(committed, []byte(text))
	}
	return slices.ContainsFunc(texts, isNew), nil
}

// textsThatInitAdds returns the strings that Init adds to one of the user's files. It returns none for a file that
// Init never changes.
func textsThatInitAdds(file string) []string {
	for _, client := range agent.Clients {
		if file == client.Settings {
			return []string{client.Command(), agent.ServerName}
		}
	}
	switch {
	case file == ".mcp.json" || file == codexConfig:
		return []string{agent.ServerName}
	case file == "Makefile" || file == "makefile" || file == "GNUmakefile":
		return []string{makeInclude}
	case path.Base(file) == "pre-commit" || path.Base(file) == "pre-commit.legacy":
		return []string{checkCommand}
	case path.Dir(file) != "." && path.Dir(file) != mageFolder:
		return nil
	case path.Ext(file) == ".go":
		return []string{`"` + module + `/tasks"`}
	case path.Base(file) == "go.mod":
		return []string{module + " "}
	}
	return nil
}

// filesNeededBy lists the files that some set-up files cannot work without.
func filesNeededBy(files []string) []string {
	var needed []string
	for _, file := range files {
		var neighbours []string
		switch {
		case path.Ext(file) == ".go" || path.Base(file) == "go.mod":
			neighbours = []string{"go.mod", "go.sum", "go.work"}
		case path.Base(file) == "pre-commit":
			neighbours = []string{earlierHook}
		}
		for _, name := range neighbours {
			needed = append(needed, path.Join(path.Dir(file), name))
		}
	}
	return needed
}
