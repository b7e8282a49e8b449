# What the recipes share. A recipe runs in the repository, with the release as aw.

umask 022
# Fixed dates give the same commits on every recording.
export GIT_AUTHOR_DATE='1767225600 +0000' GIT_COMMITTER_DATE='1767225600 +0000'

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

# describe NAME saves the state of a worktree, for a test to compare with.
describe() {
  sh "$RELEASE_DATA/describe.sh" "worktrees/$1" > "../expected/$1"
}

# make_worktree_with_work NAME makes and describes a worktree with an unlanded
# commit, a version of README that only the index has, and other unsaved work.
make_worktree_with_work() {
  aw worktree "$1"
  commit_in "$1" committed.txt
  (
    cd "worktrees/$1"
    echo "staged in $1" >> README
    git add README
    echo unstaged >> README
    rm src/old.txt
    chmod 600 src/app.txt
    printf 'not\0text\r\n' > untracked.bin
    chmod 755 untracked.bin
    ln -s src/app.txt link
    echo SECRET=1 > .env
  )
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
  while ps -eww -o args | grep -q "[_]_activework-reap -C $PWD"; do sleep 0.01; done
}
