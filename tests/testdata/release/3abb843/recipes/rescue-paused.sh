# A rescued worktree on a detached HEAD, in a merge that stopped at a conflict.
aw worktree w
(
  cd worktrees/w
  echo theirs > README
  git commit -qam Theirs
  git switch -q --detach HEAD~
  echo ours > README
  git commit -qam Ours
  expect_exit 1 git merge w
)
git branch -D w
describe w
aw worktree-remove w --force
await_background_deletion
aw restore --json > ../expected/rescues.json
