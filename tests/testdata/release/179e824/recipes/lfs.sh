# LFS content that a checkpoint and a thinned rescue need, and that git-lfs has deleted.
git lfs install --local --skip-repo
echo '*.big filter=lfs -text' > .gitattributes
git add .gitattributes
git commit -qm 'Use LFS'

aw worktree rescued
commit_in rescued committed.big
echo note > worktrees/rescued/note.txt
aw worktree-remove rescued --force --delete-branch
await_background_deletion
test -e .git/activework/rescues/*/thinned-lfs.json

aw worktree w
echo 'staged content' > worktrees/w/staged.big
git -C worktrees/w add staged.big
aw checkpoint w
destroy_unsaved_work w
rm -rf .git/lfs .git/hooks
