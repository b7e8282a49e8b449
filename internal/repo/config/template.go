package config

// Template is a new configuration file. It changes nothing until a line is uncommented.
const Template = `# activework's settings. All are optional. Commit this file.

# worktree_path: ../{repo}-{name}  # default: worktrees/{name}, or ../{repo}-worktrees/{name} for Node
# branch_prefix: ""                # cleanup manages every branch under it
# trunk: main                      # default: origin's HEAD, main or master
# fetch: false                     # true: as if --fetch were always given
# protected_branches: [develop, production, release/*]
# disposable: [dist, coverage]     # ignored folders never worth a rescue
# rescue_days: 30
# keep_size: 2GB                   # the space that checkpoints may take
# claims_remote: origin            # share claims with other clones through this remote
# spares: 0                        # checkouts kept ready, with prepare already run
# prepare_inputs: [schema/**]      # all that prepare reads, besides manifests
# protect_main: false              # true: check refuses edits in the main checkout
# rounds: 2                        # how often work sends a failure back; default: 2 for a named client, else 0
# commit_message: "{id}: {title}"  # for the commits of tasks

# Commands. aw runs them once you have said: aw trust
# agent: claude                    # for work: claude, codex, gemini or a shell command
# agent_args: [--model, opus]      # for one of those three
# verify: npm test                 # before a merge, and for release --validate
# hooks:
#   prepare: npm ci                # set-up that survives a move
#   post_create: docker compose -p "$AW_SLUG" up -d
#   pre_remove: docker compose -p "$AW_SLUG" down
#   on_attention: notify-send "$AW_NAME" "$AW_REASON"
`
