# An agent that is still running, with a worktree, and one that has been killed.
# The process of the test stands in for the first.
sleep 600 &
CLAUDE_PID=$! claude-sends killed "$PWD" WorktreeCreate name killed
CLAUDE_PID=$PPID claude-sends first "$PWD" WorktreeCreate name w
end_process $!
