# A rescued worktree, and a rescue of the file that was later written into its husk.
make_worktree_with_work w
echo late > worktrees/w/src/late.txt
describe w
rm worktrees/w/src/late.txt

leave_husk w
echo late > worktrees/w/src/late.txt
aw cleanup
await_background_deletion
aw restore --json > ../expected/rescues.json
