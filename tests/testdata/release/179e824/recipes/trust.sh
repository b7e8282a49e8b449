# Trust for every kind of command, and a worktree whose set-up was skipped for want of it.
cat > .activework.yaml <<'END'
agent: echo agent >> "$HOME/ran"
verify: echo verify >> "$HOME/ran"
hooks:
  prepare: echo prepare >> "$HOME/ran"
  post_create: echo post_create >> "$HOME/ran"
  pre_remove: echo pre_remove >> "$HOME/ran"
END
aw worktree w
test -e .git/worktrees/w/activework-setup-owed
aw trust
