# A run that was killed when one agent had finished, one was at work and one task was waiting.
mkdir ../specs
echo '# The finished task' > ../specs/finished.md
echo '# The running task' > ../specs/running.md
printf -- '---\ndepends_on: [running]\n---\n' > ../specs/waiting.md

kill_at 'task in_progress finished' work ../specs --parallel --agent '
  echo "output of $AW_TASK"
  echo first > $AW_TASK.txt
  if [ $AW_TASK = running ]; then
    echo $$ > "$HOME/pid"
    exec sleep 600
  fi
  until [ -s "$HOME/pid" ] && grep -q pid_started "$AW_ROOT/.git/activework/tasks/running.json"; do sleep 0.01; done'
end_process "$(cat "$HOME/pid")"
aw status --json > ../expected/status.json
