# A colleague has pushed to two branches. Sync has taken one commit in, and that
# was then squashed. The sync of the other branch was undone.
make_origin
for name in squashed undone; do
  aw worktree $name
  commit_in $name ours.txt
  aw pr $name
  commit_in $name unpushed.txt
  colleague_pushes $name theirs.txt
  aw sync $name
done
git -C worktrees/squashed reset -q --soft main
git -C worktrees/squashed commit -qm 'Squash it all'
aw undo undone
rm -rf ../colleague
