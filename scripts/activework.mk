# activework's commands as Make targets. They need aw on the PATH, or AW=path.
#
#   make worktree BRANCH=x [TASK="..."] [PLAN=29] [FEATURE=f] [FILES=a,b] [BASE=ref]
#   make claim [BRANCH=x] [TASK="..."] [PLAN=29] [FEATURE=f] [FILES=a,b] [FORCE=1]
#   make release [BRANCH=x] [FORCE=1]
#   make worktree-remove [BRANCH=x] [FORCE=1], or worktree-remove-force
#   make release-and-cleanup [BRANCH=x] [FORCE=1]
#   make worktree-list, or claims
#   make cleanup [FORCE=1]
#   make pr-ready, pr or finish [BRANCH=x]
#
# To keep targets of your own with these names, list them in AW_SKIP before
# the include.

AW ?= aw

# The Makefile may read MAKEFILE_LIST, and must find it as it was. Given a second
# file, a help target's grep would put a file name before each line.
MAKEFILE_LIST := $(filter-out $(lastword $(MAKEFILE_LIST)),$(MAKEFILE_LIST))

aw_default_goal := $(.DEFAULT_GOAL)
aw_targets := $(filter-out $(AW_SKIP),worktree worktree-list worktree-remove \
	worktree-remove-force claim claims release release-and-cleanup cleanup pr-ready pr finish)
aw_variables := BRANCH TASK PLAN FEATURE FILES BASE

# Text reaches aw unexpanded and through the environment, so neither Make nor
# the shell reads quotes, backticks or dollar signs in it.
aw_given = $(if $(filter command environment,$(origin $1)),$(value $1))
$(foreach name,$(aw_variables),$(eval export AW_MAKE_$(name) := $$(call aw_given,$(name))))
ifneq ($(filter $(aw_targets),$(MAKECMDGOALS)),)
unexport $(aw_variables)
endif

aw_flag = $(if $(AW_MAKE_$1),--$2="$$AW_MAKE_$1")
aw_name = $(if $(AW_MAKE_BRANCH),-- "$$AW_MAKE_BRANCH")
aw_force = $(if $(filter command,$(origin FORCE)),$(if $(filter 1 true yes,$(value FORCE)),--force))
aw_claim = $(call aw_flag,TASK,task) $(call aw_flag,PLAN,plan) $(call aw_flag,FEATURE,feature) $(call aw_flag,FILES,files)

# Create and claim a worktree (BRANCH=x TASK=text)
aw_args_worktree = worktree $(aw_claim) $(call aw_flag,BASE,base) $(aw_force) $(aw_name)
# List the worktrees and their claims
aw_args_worktree-list = status
# Remove a worktree (BRANCH=x)
aw_args_worktree-remove = worktree-remove $(aw_force) $(aw_name)
# Remove a worktree even if it is claimed or has changes (BRANCH=x)
aw_args_worktree-remove-force = worktree-remove --force $(aw_name)
# Claim work (BRANCH=x TASK=text)
aw_args_claim = claim $(aw_claim) $(aw_force) $(aw_name)
# List the claims and their worktrees
aw_args_claims = status
# Release a claim (BRANCH=x)
aw_args_release = release $(aw_force) $(aw_name)
# Release a claim and remove its worktree (BRANCH=x)
aw_args_release-and-cleanup = release-and-cleanup $(aw_force) $(aw_name)
# Remove unclaimed worktrees and landed branches
aw_args_cleanup = cleanup $(aw_force)
# Bring a worktree up to date with trunk (BRANCH=x)
aw_args_pr-ready = sync $(aw_name)
# Push a branch and open its pull request (BRANCH=x)
aw_args_pr = pr $(aw_name)
# Merge a pull request and clean up after it (BRANCH=x)
aw_args_finish = finish $(aw_name)

# MAKEFLAGS repeats the variables, and a hook's own make would expand them.
.PHONY: $(aw_targets)
$(aw_targets):
	@unset MAKEFLAGS MAKEOVERRIDES MFLAGS; $(AW) $(aw_args_$@)

.DEFAULT_GOAL := $(aw_default_goal)
