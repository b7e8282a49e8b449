# Checkpoints whose folders are gone: one deleted, one removed by git, and one removed by aw.
for name in deleted by-git by-aw; do
  aw worktree $name
  leave_unsaved_work $name
  describe $name
  aw checkpoint $name
done
destroy_unsaved_work by-aw
aw release-and-cleanup by-aw
await_background_deletion
aw release by-git
git worktree remove --force worktrees/by-git
rm -r worktrees/deleted
