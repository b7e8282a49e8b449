# A trust record for every kind of command.
cat > .activework.yaml <<'END'
agent: echo agent >> "$HOME/ran"
verify: echo verify >> "$HOME/ran"
hooks:
  post_create: echo post_create >> "$HOME/ran"
  pre_remove: echo pre_remove >> "$HOME/ran"
END
aw trust
