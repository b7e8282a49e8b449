version: "2"

run:
  build-tags: [mage]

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
          files: ["**/internal/**", "!$test", "!**/internal/git/**", "!**/internal/shell/**", "!**/internal/cli/hints.go", "!**/internal/bench/**", "!**/internal/histories/**", "!**/internal/dist/**"]
          deny:
            - { pkg: os/exec, desc: "git runs through internal/git, and users' commands through internal/shell" }
            - { pkg: github.com/bitfield/script, desc: "git runs through internal/git" }
        front-ends:
          files: ["**/internal/**", "!$test", "!**/internal/cli/**", "!**/internal/mageargs/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/cli, desc: imports point away from the front ends }
        operations:
          files: ["**/internal/**", "!$test", "!**/internal/cli/**", "!**/internal/runner/**"]
          deny:
            - { pkg: github.com/activework/activework/internal/operations, desc: imports point away from the operations }
            - { pkg: github.com/activework/activework/internal/runner, desc: imports point away from the operations }
  exclusions:
    rules:
      - path: (internal/cli/cli\.go|_test\.go|magefile\.go)
        linters: [forbidigo]
