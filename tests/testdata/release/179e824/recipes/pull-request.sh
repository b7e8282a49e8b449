# What the forge last said of a branch. A script stands in for gh, and git reaches the remote on disk.
make_origin
rm -rf ../colleague
git config remote.origin.url https://github.example.com/team/app.git
git config url.../origin.git.insteadOf https://github.example.com/team/app.git
aw worktree w
commit_in w feature.txt
git push -q origin w

head=$(git rev-parse w)
mkdir "$HOME/bin"
cat > "$HOME/bin/gh" <<END
#!/bin/sh
echo '{"data": {"repository": {"b0": {"nodes": [{
  "number": 7, "url": "https://github.example.com/team/app/pull/7", "state": "OPEN",
  "headRefName": "w", "baseRefName": "main", "headRefOid": "$head", "reviewDecision": "APPROVED",
  "commits": {"nodes": [{"commit": {"oid": "$head", "statusCheckRollup": {"state": "FAILURE"}}}]}
}]}}}}'
END
chmod +x "$HOME/bin/gh"
PATH="$HOME/bin:$PATH" aw status --fetch --json > ../expected/status.json
test -e .git/activework/cache/pulls.json
