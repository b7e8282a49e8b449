# The claim of a Claude Code session that was cleared, and waits for the next one.
AW_OWNER=claude-one aw worktree w
echo "{\"hook_event_name\": \"SessionEnd\", \"session_id\": \"one\", \"cwd\": \"$PWD\", \"reason\": \"clear\"}" | aw hook claude
