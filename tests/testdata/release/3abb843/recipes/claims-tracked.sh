# A claims file that is committed, so that its history is kept elsewhere.
echo 'claims: []' > active-work.yaml
git add active-work.yaml
git commit -qm 'Add the claims file'
aw claim earlier
aw release earlier
aw worktree w --task Work
aw status --json > ../expected/status.json
