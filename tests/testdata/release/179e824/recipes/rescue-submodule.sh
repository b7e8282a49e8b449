# A rescued worktree whose submodule has a commit and an edit of its own.
git init -q ../library
echo library > ../library/library.txt
git -C ../library add library.txt
git -C ../library commit -qm Library
git submodule add -q ../library library
git commit -qm 'Add a submodule'

aw worktree w
git -C worktrees/w submodule update -q --init
commit_in w/library own.txt
echo edited >> worktrees/w/library/library.txt
describe w
describe w/library library
aw worktree-remove w --force
rm -rf ../library
