# A removal that was killed after the point of no return, with its claim and branch still there.
make_worktree_with_work w
kill_at taken worktree-remove w --force --delete-branch
