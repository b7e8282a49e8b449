# The only worktree, which ann had claimed and has released.
aw worktree w
aw release w
