# A git directory outside the checkout, which notes where that checkout is.
git init -q --template= --separate-git-dir ../git-dir
aw worktree w
