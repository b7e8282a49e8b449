# Worktrees and branches that aw made, beside some that it did not.
aw worktree fix/free
aw release fix/free
# Now only its record knows the worktree's name.
git -C worktrees/fix+free switch -q --detach

git worktree add -q worktrees/by-hand
aw claim by-hand
aw release by-hand

aw worktree ours
aw release-and-cleanup ours --keep-branch
git branch theirs

for name in squashed unlanded; do
  aw worktree $name
  commit_in $name $name.txt
  aw release-and-cleanup $name
done
git merge -q --squash squashed
git commit -qm 'Squash a branch'

# This also fills the cache of landed verdicts.
aw worktree-remove unlanded
aw status --json > ../expected/status.json
