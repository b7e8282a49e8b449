# A clean worktree that was removed, and is still to be inspected and deleted.
aw worktree w
mkdir worktrees/w/node_modules
echo disposable > worktrees/w/node_modules/disposable.js
remove_and_delay w trash
