# A commit that was pushed from here, and that a colleague has taken off the remote.
make_origin
aw worktree w
commit_in w ours.txt
commit_in w secret.txt
aw pr w
git -C ../colleague fetch -q
git -C ../colleague push -qf origin origin/w~:w
git fetch -q
rm -rf ../colleague
