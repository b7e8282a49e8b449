# A merge that was killed while it had a scratch worktree to verify in.
aw worktree w
commit_in w feature.txt
aw release w
kill_at 'checked out' merge w --verify true
