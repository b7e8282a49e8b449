# A stack of api, ui and docs. Api was amended after ui had been synced with it,
# and git has deleted a branch between ui and docs. The reflogs have expired, so
# only the notes say which commits are ui's own, and what docs stands on.
aw worktree api
commit_in api api.txt
aw worktree ui --base api
commit_in ui ui.txt
commit_in api draft.txt
aw sync ui
aw worktree middle --base ui
aw worktree docs --base middle
aw release middle
git worktree remove worktrees/middle
git branch -qD middle
git -C worktrees/api mv draft.txt final.txt
git -C worktrees/api commit -q --amend -m 'Add final.txt'
git reflog expire --expire=now --all
