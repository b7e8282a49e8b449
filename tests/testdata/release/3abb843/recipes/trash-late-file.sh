# Trash that is still to be inspected, and that a process wrote a file into.
aw worktree w
remove_and_delay w trash
(cd .git/activework/trash/*/tree && echo late > late.txt)
