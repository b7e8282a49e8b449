# The review of a fork's pull request, with a commit of the reviewer's on top.
# The fork has replaced its commit since.
make_origin
echo SECRET=1 > .env
echo .env > .worktreeinclude
echo 'hooks: {post_create: touch "$HOME/ran", pre_remove: touch "$HOME/ran"}' > .activework.yaml
aw trust

echo first > ../colleague/fork.txt
git -C ../colleague add fork.txt
git -C ../colleague commit -qm 'First version'
git -C ../colleague push -q origin HEAD:refs/pull/12/head
aw worktree pr:12
commit_in pr-12 notes.txt

echo second > ../colleague/fork.txt
git -C ../colleague commit -qa --amend -m 'Second version'
git -C ../colleague push -qf origin HEAD:refs/pull/12/head
rm -rf ../colleague
