# Two deleted folders whose rebuilding was killed: one while it was checked out
# beside its place, and one when it was back without its checkpoint's work.
for name in aside back; do
  aw worktree $name
  leave_unsaved_work $name
  describe $name
  aw checkpoint $name
done
rm -r worktrees/aside worktrees/back
kill_at 'checked out' restore aside
kill_at 'folder back' restore back
