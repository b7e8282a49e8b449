# A rescue that the background deletion made, and that nobody has been told of.
aw worktree w
TEST_AT='planned:echo late > worktrees/w/late.txt' aw release-and-cleanup w
await_background_deletion
test -e .git/activework/news/*
