# A colleague's commit that sync left to a person to copy onto the rebased branch.
# That person has resolved its conflict.
make_origin
aw worktree w
commit_in w ours.txt
aw pr w
git commit -q --allow-empty -m 'Move trunk'
git push -q
commit_in w clash.txt
aw sync w

colleague_pushes w clash.txt
expect_exit 1 aw sync w --resolve
git config branch.w.activeworktakingin
echo resolved > worktrees/w/clash.txt
git -C worktrees/w add clash.txt
git -C worktrees/w cherry-pick --continue
rm -rf ../colleague
