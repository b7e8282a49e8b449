# A damaged claims file that doctor has set aside.
aw worktree w
echo 'claims: [written by hand' > active-work.yaml
aw doctor --fix
test -e .git/activework/damaged-*
