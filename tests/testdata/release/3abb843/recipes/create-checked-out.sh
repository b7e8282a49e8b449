# A creation that was killed when it had its claim and its files.
kill_at 'checked out' worktree w
