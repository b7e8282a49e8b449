# Four versions of a file, and two undos that have gone back to the second.
aw worktree w
for version in first second third; do
  echo $version > worktrees/w/draft.txt
  aw checkpoint w
done
echo fourth > worktrees/w/draft.txt
aw undo w --json > ../expected/first-undo.json
aw undo w
