# Who is working on what. `mage worktree` and `mage claim` add a claim here, and
# `mage release` removes it. A claimed worktree is never removed without force.
#
# This file is committed empty. While it holds claims, git is told to leave it
# alone, so they never show in `git status`. You may edit it: comments and
# extra keys are kept. The fields of a claim:
#
#   cc_id          its id, which is the worktree's name
#   task           what is being done
#   plan           a plan number; two claims cannot share one
#   feature        a feature name; two claims cannot share one, except "shared"
#   files          patterns of the files it will change; they cannot overlap
#   branch         the worktree's branch
#   worktree_path  the worktree that it protects
#   owner          who holds it
#   claimed_at     when, in UTC
claims: []
