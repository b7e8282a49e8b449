# A spare that is ready, and one that is kept because someone wrote a file in it.
cat > .activework.yaml <<'END'
spares: 1
prepare_inputs: [README]
hooks:
  prepare: mkdir node_modules; cp "$HOME/prepared-by" node_modules
END
echo 'the release' > "$HOME/prepared-by"
aw trust
aw warm
(cd .git/activework/spares/*/tree && echo 'an idea' > idea.txt)
aw warm
test "$(ls .git/activework/spares | wc -l)" = 2
