# The only worktree. Its claim once overlapped with another, so aw does not guess its name.
aw worktree w
AW_OWNER=bob aw claim other
AW_OWNER=bob aw release other
aw release w
