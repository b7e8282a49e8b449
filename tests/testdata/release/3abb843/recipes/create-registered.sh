# A creation that was killed once git knew the worktree, before it had files or a claim.
kill_at registered worktree w
