# Agents whose processes are not known. One session of Codex has claimed a worktree.
# One of Claude Code works under its user's claim, and has been told of a changed file.
# Another was cleared, and its claim waits for the next session.
aw worktree codex
aw release codex
aw worktree users
aw worktree other --owner bob
echo changed >> worktrees/other/README

echo "{\"session_id\": \"one\", \"cwd\": \"$PWD/worktrees/codex\", \"hook_event_name\": \"SessionStart\"}" | aw hook codex
claude-sends guest "$PWD/worktrees/users" SessionStart source startup
agent-does guest "$PWD/worktrees/users" edit README
claude-sends cleared "$PWD" WorktreeCreate name cleared
claude-sends cleared "$PWD" SessionEnd reason clear
test -e .git/activework/agents/sessions/*.json
test -e .git/activework/agents/told/*/*
test -e .git/worktrees/users/activework-visits/*.json
test -e .git/activework/handovers/*.json
