package inspect

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/contents"
	"github.com/activework/activework/internal/worktree/guard"
)

// CheckObstacles asks the guards whether some paths of a checkout may be moved into a rescue. A path
// that contains a worktree is always refused.
func CheckObstacles(ctx context.Context, v *view.View, tree *view.Tree, paths []string, cause string) (*Permit, error) {
	name := v.NameOf(tree)
	users, err := occupancy.Scan(ctx, []string{tree.Path})
	if err != nil {
		return nil, err
	}
	facts := guard.Facts{Name: name, Path: tree.Path, Scanned: true, Contents: new(contents.Report)}
	for _, rel := range paths {
		path := filepath.Join(tree.Path, rel)
		facts.Nested = append(facts.Nested, v.Inside(path)...)
		if v.TreeAt(path) != nil {
			facts.Nested = append(facts.Nested, path)
		}
		facts.Contents.Worktrees = append(facts.Contents.Worktrees, worktreesAmong(tree.Path, []string{filepath.Join(rel, ".git")})...)
		for _, user := range users[tree.Path] {
			if user.Cwd != "" && disk.Within(path, user.Cwd) {
				return nil, problem.New(problem.Refused, problem.InUse, "%s is in use by %s - leave that folder first", rel, guard.Processes([]occupancy.Process{user}))
			}
		}
	}
	if err := guard.Refusal(guard.Check(facts, guard.Overrides{Work: true}).Keep); err != nil {
		return nil, err
	}
	permit := newPermit(v, rescue.Files, name, cause)
	permit.intent.Path = tree.Path
	permit.intent.Saved = []string{fmt.Sprintf("%s in the way (%s)", text.Count(len(paths), "file"), text.FirstFew(paths))}
	return permit, nil
}
