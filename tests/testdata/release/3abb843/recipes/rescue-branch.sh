# A rescued branch, which had an upstream and no worktree.
aw worktree saved
commit_in saved feature.txt
git config branch.saved.remote origin
git config branch.saved.merge refs/heads/saved
git rev-parse saved > ../expected/tip
aw release-and-cleanup saved
aw cleanup --force
await_background_deletion
aw restore --json > ../expected/rescues.json
