# A claimed worktree, a released one that remembers its scope, one made by hand,
# and the branches of two that were removed. The claims file is tracked.
echo 'claims: []' > active-work.yaml
git add active-work.yaml
git commit -qm 'Add the claims file'

# This gives the one notice that is marked as told.
mkdir node_modules
aw worktree claimed --task Work --plan 29 --feature quotas --files 'docs/**'
rmdir node_modules
test -e .git/activework/told/inheritance

aw worktree fix/released --task 'Fix the form' --plan 30 --feature login --files 'src/**,README'
aw release fix/released
git worktree add -q worktrees/by-hand
for name in squashed unlanded; do
  aw worktree $name
  commit_in $name $name.txt
  aw release-and-cleanup $name
done
git merge -q --squash squashed
git commit -qm 'Squash a branch'
aw status --json > ../expected/status.json
