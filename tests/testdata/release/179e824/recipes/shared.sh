# Shared claims: one of a colleague, one of ours, and a claim and a release that are still to be sent.
share_claims
aw -C ../colleague claim theirs --owner bob --task 'Write the docs' --files 'docs/**'
rm -rf ../colleague
aw worktree ours --plan 7
aw claim released

mv ../origin.git ../away.git
aw release released
aw claim offline --offline --feature quotas
await_background_deletion
mv ../away.git ../origin.git
aw status --json > ../expected/status.json
