# What the recipes share. A recipe runs in the repository, with the release as aw.

umask 022
# Fixed dates give the same commits on every recording.
export GIT_AUTHOR_DATE='1767225600 +0000' GIT_COMMITTER_DATE='1767225600 +0000'

# No sample hooks in any repository.
export GIT_TEMPLATE_DIR=

# make_repository replaces the sandbox's repository with one of a single commit.
# It also makes ../expected, where a recipe saves what its test compares with.
make_repository() {
  cd ..
  rm -rf repo
  mkdir expected
  git init -q --template= repo
  cd repo
  mkdir src
  echo hello > README
  echo app > src/app.txt
  echo old > src/old.txt
  printf '.env\nnode_modules/\n' > .gitignore
  git add .
  git commit -qm 'First commit'
}

# commit_in NAME FILE commits a new file in a worktree.
commit_in() {
  echo "$2 of $1" > "worktrees/$1/$2"
  git -C "worktrees/$1" add "$2"
  git -C "worktrees/$1" commit -qm "Add $2"
}

# make_origin pushes trunk to a new remote, and clones that for a colleague.
# The recipe deletes ../colleague when it is done with it.
make_origin() {
  git init -q --bare ../origin.git
  git remote add origin ../origin.git
  git push -qu origin main
  git clone -q ../origin.git ../colleague
}

# colleague_pushes BRANCH FILE adds a commit with a new file to a branch of the remote.
colleague_pushes() (
  cd ../colleague
  git fetch -q
  git switch -q --detach "origin/$1"
  echo "$2 of a colleague" > "$2"
  git add "$2"
  git -c user.name=Colleague -c user.email=colleague@example.com commit -qm "Add $2"
  git push -q origin "HEAD:$1"
)

# share_claims commits the setting that shares claims, and then calls make_origin.
share_claims() {
  echo 'claims_remote: origin' > .activework.yaml
  git add .activework.yaml
  git commit -qm 'Share the claims'
  make_origin
}

# describe NAME [FILE] saves the state of a worktree, for a test to compare with.
describe() {
  sh "$RELEASE_TOOLS/describe.sh" "worktrees/$1" > "../expected/${2:-$1}"
}

# leave_unsaved_work NAME gives a worktree a version of README that only the
# index has, and an edit, a deletion, a mode, an untracked file and a link.
leave_unsaved_work() (
  cd "worktrees/$1"
  echo "staged in $1" >> README
  git add README
  echo unstaged >> README
  rm src/old.txt
  chmod 600 src/app.txt
  printf 'not\0text\r\n' > untracked.bin
  chmod 755 untracked.bin
  ln -s src/app.txt link
)

# destroy_unsaved_work NAME does to a worktree what a careless agent would.
destroy_unsaved_work() {
  git -C "worktrees/$1" reset -q --hard
  git -C "worktrees/$1" clean -qfd
}

# make_worktree_with_work NAME makes and describes a worktree with an unlanded
# commit, unsaved work and an ignored file.
make_worktree_with_work() {
  aw worktree "$1"
  commit_in "$1" committed.txt
  leave_unsaved_work "$1"
  echo SECRET=1 > "worktrees/$1/.env"
  describe "$1"
}

# kill_at STEP ARG... runs aw, and sends it SIGKILL when it reaches the step.
kill_at() {
  step=$1
  shift
  expect_exit 137 env TEST_AT="$step:kill -KILL \$PPID" aw "$@"
}

# expect_exit CODE COMMAND... runs a command that must exit with the code.
expect_exit() {
  wanted=$1
  shift
  code=0
  "$@" || code=$?
  [ "$code" = "$wanted" ]
}

# leave_husk NAME removes a worktree while this shell stands in it.
leave_husk() {
  cd "worktrees/$1/src"
  aw worktree-remove "$1" --force
  cd ../../..
  await_background_deletion
}

# remove_and_delay NAME AREA removes a worktree, but keeps the background
# deletion from finishing: a process stands in the moved folder, under
# .git/activework/AREA, until the deletion has given up.
remove_and_delay() {
  stay='sleep 600 >/dev/null 2>&1 & echo $! > "$HOME/pid"'
  TEST_AT="published:cd .git/activework/$2/*/tree; $stay" aw worktree-remove "$1" --force --delete-branch
  await_background_deletion
  end_process "$(cat "$HOME/pid")"
}

# end_process PID kills a process, and waits until it has left its folder.
end_process() {
  kill -KILL "$1"
  while [ -e "/proc/$1/cwd" ]; do sleep 0.01; done
}

# await_background_deletion waits for the detached processes that aw has started.
await_background_deletion() {
  while ps -eww -o args | grep -q "[_]_activework-reap.* -C $PWD"; do sleep 0.01; done
}
