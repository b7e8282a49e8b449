# An undo that was killed when it had written files, and had yet to delete one and to write the index.
aw worktree w
leave_unsaved_work w
describe w
aw checkpoint w
destroy_unsaved_work w
echo later > worktrees/w/later.txt
describe w before
kill_at 'files written' undo w
