# A task of work --push whose branch is still to be pushed, because a hook refused it.
share_claims
rm -rf ../colleague
mkdir ../specs .git/hooks
echo '# The owed task' > ../specs/owed.md
printf '#!/bin/sh\nexit 1\n' > .git/hooks/pre-push
chmod +x .git/hooks/pre-push
expect_exit 1 aw work ../specs --parallel --push --agent 'echo first > $AW_TASK.txt'
rm -r .git/hooks
test -e .git/activework/shared/tasks/owed.json
git rev-parse owed > ../expected/tip
