# The reason why the last spare could not be made.
printf 'spares: 1\nhooks: {prepare: exit 7}\n' > .activework.yaml
aw trust
expect_exit 1 aw warm
test -e .git/activework/spares-trouble.json
