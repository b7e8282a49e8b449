# A rescued worktree that is still to be thinned.
make_worktree_with_work w
remove_and_delay w rescues
test -e .git/activework/trash/*.thin
aw restore --json > ../expected/rescues.json
