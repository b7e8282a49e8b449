# The history of a branch that landed and was deleted. One commit was amended
# away, and another was made on a detached HEAD and left behind.
aw worktree w
commit_in w draft.txt
git -C worktrees/w mv draft.txt final.txt
git -C worktrees/w commit -q --amend -m 'Add final.txt'
git -C worktrees/w switch -q --detach
commit_in w experiment.txt
git -C worktrees/w switch -q w
describe w
git reflog --format='%H %gs' w > ../expected/branch-reflog
git -C worktrees/w reflog --format='%H %s' | sort -u > ../expected/head-commits

git merge -q --squash w
git commit -qm 'Squash a branch'
aw release-and-cleanup w
aw restore --history --json > ../expected/history.json
