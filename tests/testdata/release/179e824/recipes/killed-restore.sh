# A restore that was killed with the files beside their place.
make_worktree_with_work w
aw worktree-remove w --force --delete-branch
await_background_deletion
kill_at shipped restore w
