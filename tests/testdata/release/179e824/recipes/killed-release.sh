# A release that was killed when it had lifted git's lock, and the claim was still in the file.
aw worktree w --task Work
kill_at unlocked release w
