# A merge that was killed, with its git, halfway through writing trunk's files.
aw worktree w
git -C worktrees/w rm -q README
commit_in w a.txt
commit_in w z.txt
aw release w
echo local >> src/app.txt

# Checking out z.txt kills the process group, which setsid makes aw's own.
echo 'z.txt filter=kill' > .git/info/attributes
git config filter.kill.smudge 'kill -KILL 0'
expect_exit 137 setsid aw merge w
rm .git/info/attributes
git config --remove-section filter.kill
test -e a.txt
test ! -e z.txt
