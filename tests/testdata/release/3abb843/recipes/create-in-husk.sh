# A creation in a husk, killed while the worktree was registered at a temporary path.
aw worktree w
leave_husk w
cd worktrees/w/src
sleep 600 &
cd ../../..
kill_at registered worktree w
end_process $!
