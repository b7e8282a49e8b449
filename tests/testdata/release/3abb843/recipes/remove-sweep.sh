# A sweep that was killed when it had taken the first of two worktrees.
for name in a b; do
  aw worktree $name
  echo "notes of $name" > worktrees/$name/notes.txt
  describe $name
  aw release $name
done
kill_at taken cleanup --force
