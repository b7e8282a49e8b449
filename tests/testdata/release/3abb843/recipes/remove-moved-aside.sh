# A removal that was killed before the point of no return, with the files beside their place.
make_worktree_with_work w
kill_at 'moved aside' worktree-remove w --force --delete-branch
