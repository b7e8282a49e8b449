# A child that merge has landed without its deleted parent's work. Content alone cannot show that.
aw worktree parent
commit_in parent parent.txt
aw worktree child --base parent
commit_in child child.txt
aw release-and-cleanup parent --delete-branch
aw merge child
test -e .git/activework/cache/merges.json
