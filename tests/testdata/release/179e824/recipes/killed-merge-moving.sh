# A merge that was killed when it had moved the first of trunk's files. The main checkout has an edit.
aw worktree w
git -C worktrees/w rm -q README
echo changed > worktrees/w/src/old.txt
git -C worktrees/w add src/old.txt
commit_in w new.txt
echo local >> src/app.txt
kill_at 'moving files' merge w
test ! -e README
test ! -e new.txt
