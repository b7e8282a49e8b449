version: "2"

run:
  build-tags: [mage, clients]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close
        - (io.Closer).Close
        - (net.Conn).Close
        - os.Remove
        - os.RemoveAll
        - (*github.com/activework/activework/internal/problem.Error).Hint
    gocritic:
      disabled-checks: [appendAssign]
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: unused-parameter
    forbidigo:
      forbid:
        - pattern: ^(fmt\.Print.*|os\.Std(out|err))$
          msg: only internal/cli prints
    depguard:
      rules:
        processes:
          files: ["**/internal/**", "!$test", "!**/internal/{git,shell,bench,histories,dist,repotest}/**"]
          deny:
            - { pkg: os/exec, desc: "git runs through internal/git, and users' commands through internal/shell" }
            - { pkg: github.com/bitfield/script, desc: "git runs through internal/git" }
        # Imports point down the table in docs/architecture.md. Each rule lists who may import one row.
        servers:
          files: ["**/internal/**", "**/tasks/**", "!$test"]
          deny:
            - { pkg: github.com/activework/activework/internal/mcp, desc: "only cmd/aw may, or every magefile would depend on it" }
            - { pkg: github.com/activework/activework/internal/tui, desc: "only cmd/aw may, or every magefile would depend on it" }
        mageargs:
          files: ["**/internal/**", "!$test", "!**/internal/mageargs/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/mageargs, desc: imports point down }
        cli:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/cli, desc: imports point down }
        app:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/app, desc: imports point down }
        api:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/api, desc: imports point down }
        runner:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/runner, desc: imports point down }
        handler:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/handler, desc: imports point down }
        share:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,share}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/share, desc: imports point down }
        hook:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,hook}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/hook, desc: imports point down }
        txn:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,hook,txn}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/txn, desc: imports point down }
        swap:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,hook,txn,swap}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/swap, desc: imports point down }
        inspect:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,hook,txn,inspect}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/inspect, desc: imports point down }
        lineage:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,hook,share,txn,inspect,lineage}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/lineage, desc: imports point down }
        snapshot:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,hook,share,txn,inspect,lineage,snapshot}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/snapshot, desc: imports point down }
        trunk:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,hook,share,txn,inspect,lineage,snapshot,trunk}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/trunk, desc: imports point down }
        workspace:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,hook,share,txn,swap,inspect,lineage,snapshot,trunk,workspace,repotest}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/workspace, desc: imports point down }
        journal-and-result:
          files: ["**/internal/**", "!$test", "!**/internal/{mcp,tui,mageargs,cli,app,api,runner,handler,hook,share,txn,swap,inspect,lineage,snapshot,trunk,workspace,journal,result,repotest}/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/journal, desc: imports point down }
            - { pkg: github.com/activework/activework/internal/result, desc: imports point down }
  exclusions:
    rules:
      - path: (internal/cli/main\.go|_test\.go|magefile\.go)
        linters: [forbidigo]
