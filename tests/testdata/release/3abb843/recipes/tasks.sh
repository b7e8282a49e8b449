# Tasks in every state that a run ends with, and their logs.
mkdir ../specs
for id in completed crashed failed interrupted merged rejected; do
  echo "# The $id task" > ../specs/$id.md
done
printf -- '---\ndepends_on: [failed]\n---\n' > ../specs/blocked.md

agent='echo "output of $AW_TASK"; echo first > $AW_TASK.txt'
aw work ../specs/merged.md --parallel --agent "$agent" --merge
aw work ../specs/completed.md --parallel --agent "$agent"
expect_exit 1 aw work ../specs/rejected.md --parallel --agent "$agent" --merge --verify false
expect_exit 1 aw work ../specs/failed.md ../specs/blocked.md --parallel --agent "$agent; exit 3"
expect_exit 1 aw work ../specs/crashed.md --parallel --agent "$agent; exit 139"
expect_exit 143 aw work ../specs/interrupted.md --parallel --agent "$agent; kill -TERM \$PPID; sleep 600"
aw status --json > ../expected/status.json
