# A rescued worktree without the files that git can give back.
make_worktree_with_work w
aw worktree-remove w --force --delete-branch
await_background_deletion
test -e .git/activework/rescues/*/thinned.json
aw restore --json > ../expected/rescues.json
