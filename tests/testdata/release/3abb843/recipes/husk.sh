# The husk of a clean worktree, with a file written into it since.
aw worktree w
leave_husk w
echo late > worktrees/w/src/late.txt
