# A removal that was killed before the point of no return, with the files in staging/.
make_worktree_with_work w
kill_at collected worktree-remove w --force --delete-branch
