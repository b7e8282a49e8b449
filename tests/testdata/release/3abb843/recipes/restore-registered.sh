# A restore that was killed once git knew the worktree again.
make_worktree_with_work w
aw worktree-remove w --force --delete-branch
await_background_deletion
kill_at registered restore w
