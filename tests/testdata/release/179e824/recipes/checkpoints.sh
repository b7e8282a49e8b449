# Checkpoints of work that has been destroyed since: one with a message, one of a
# paused merge, and one of the main checkout.
git switch -qc theirs
echo theirs > README
git commit -qam Theirs
git switch -q main

aw worktree w
commit_in w committed.txt
leave_unsaved_work w
echo announced > worktrees/w/announced.txt
git -C worktrees/w add --intent-to-add announced.txt
git -C worktrees/w update-index --assume-unchanged .gitignore
describe w with-message
aw checkpoint w --message 'Before the refactoring'
git -C worktrees/w update-index --no-assume-unchanged .gitignore
destroy_unsaved_work w

echo ours > worktrees/w/README
git -C worktrees/w commit -qam Ours
expect_exit 1 git -C worktrees/w merge theirs
describe w paused
aw checkpoint w
git -C worktrees/w reset -q --hard main

# Only the checkpoints keep those commits now.
git reflog expire --expire=now w worktrees/w/HEAD
rm .git/worktrees/w/ORIG_HEAD

echo 'edited in main' >> README
echo 'note in main' > note.txt
aw checkpoint
git checkout -q README
rm note.txt
aw undo w --list --json > ../expected/checkpoints.json
