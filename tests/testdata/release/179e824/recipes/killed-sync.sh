# A sync of unsaved work that was killed when it had moved the files, and not yet the branch.
aw worktree w
commit_in w committed.txt
leave_unsaved_work w
describe w before
echo trunk > trunk.txt
git add trunk.txt
git commit -qm 'Add trunk.txt'

# A whole sync shows what the interrupted one should come to.
aw sync w
describe w
aw undo w
kill_at 'files moved' sync w
test -e worktrees/w/trunk.txt
