# A restore that was killed before it had moved anything.
make_worktree_with_work w
aw worktree-remove w --force --delete-branch
await_background_deletion
kill_at 'intent recorded' restore w
