version: "2"

run:
  build-tags: [mage, clients]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [errorlint, forbidigo, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close
        - (io.Closer).Close
        - (net.Conn).Close
        - os.Remove
        - os.RemoveAll
        - (*github.com/activework/activework/internal/sys/problem.Error).Hint
        - (*github.com/activework/activework/internal/sys/problem.Error).Detail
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
          msg: only internal/front/cli prints
        - pattern: ^disk\.(TryLock|WaitLock|IsLocked)$
          msg: take a lease, or wait in a queue
  exclusions:
    rules:
      - path: (internal/front/cli/main\.go|_test\.go|magefile\.go)
        linters: [forbidigo]
      - path: internal/(sys/lease|repo/state)/
        linters: [forbidigo]
        text: take a lease
