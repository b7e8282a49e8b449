# Three rescues: a thinned worktree, a stacked branch, and a worktree that is still to be thinned.
make_worktree_with_work thinned
aw worktree-remove thinned --force --delete-branch
await_background_deletion
test -e .git/activework/rescues/*/thinned.json
test -e .git/activework/rescues/*/secured.json

git branch parent
aw worktree child --base parent
commit_in child child.txt
git rev-parse child > ../expected/tip
aw release-and-cleanup child
aw worktree-remove child --delete-branch
await_background_deletion

make_worktree_with_work whole
stay='sleep 600 >/dev/null 2>&1 & echo $! > "$HOME/pid"'
TEST_AT="published:cd \"\$(ls -d .git/activework/rescues/*/tree | tail -n 1)\"; $stay" aw worktree-remove whole --force --delete-branch
await_background_deletion
end_process "$(cat "$HOME/pid")"
test -e .git/activework/trash/*.thin
aw restore --json > ../expected/rescues.json
