# A run that was killed when one agent had finished, and another was at work and
# had been asked to stop. Set-up has made a file and changed one in each worktree.
echo 'hooks: {post_create: echo generated > generated.txt; echo set-up >> README}' > .activework.yaml
aw trust
mkdir ../specs
echo '# The finished task' > ../specs/finished.md
echo '# The running task' > ../specs/running.md

# The run is suspended, so that it cannot answer the request to stop.
cat > "$HOME/kill-the-run" <<'END'
kill -STOP "$1"
aw stop running > /dev/null 2>&1 &
until [ -e .git/activework/tasks/requests/running.stop ]; do sleep 0.01; done
kill -KILL $! "$1"
END
expect_exit 137 env TEST_AT='task in_progress finished:sh "$HOME/kill-the-run" $PPID' aw work ../specs --parallel --agent '
  echo first > $AW_TASK.txt
  if [ $AW_TASK = running ]; then
    echo $$ > "$HOME/pid"
    exec sleep 600
  fi
  until [ -s "$HOME/pid" ] && grep -q pid_started "$AW_ROOT/.git/activework/tasks/running.json"; do sleep 0.01; done'
end_process "$(cat "$HOME/pid")"
test -e .git/worktrees/finished/activework-setup.json
