# Claims of every shape, in the claims file and in git's locks.
aw worktree w --task Work --plan 29 --feature quotas --files 'src/**,docs/*.md'
AW_OWNER=bob aw claim no-worktree --task 'Think it over'
AW_OWNER=bob aw worktree taken
aw claim taken --force

sleep 600 &
aw worktree ended --pid $!
end_process $!

aw worktree released
aw release released --commit HEAD
aw status --json > ../expected/status.json
