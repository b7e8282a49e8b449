# What removals leave for later: a rescue that nobody has been told of, a husk
# and trash. Each has a file that was written too late for the removal to see.
for name in unreported husk trash; do aw worktree $name; done
leave_husk husk
cd worktrees/husk/src
sleep 600 &
in_husk=$!
cd ../../..

remove_and_delay trash trash
cd .git/activework/trash/*/tree
sleep 600 &
in_trash=$!
cd "$OLDPWD"

TEST_AT='planned:echo late in unreported > worktrees/unreported/unreported.txt' aw release-and-cleanup unreported
await_background_deletion
end_process $in_husk
end_process $in_trash
echo 'late in husk' > worktrees/husk/src/late.txt
(cd .git/activework/trash/*/tree && echo 'late in trash' > late.txt)
test -e .git/activework/news/*
