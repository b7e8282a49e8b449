#!/usr/bin/env bash
# Runs gofmt, go vet and golangci-lint, which it installs.
set -euo pipefail
cd "$(dirname "$0")/.."

version=2.12.2
tools=${XDG_CACHE_HOME:-$HOME/.cache}/activework/golangci-lint-$version

echo "== gofmt"
unformatted=$(git ls-files -z --cached --others --exclude-standard '*.go' | xargs -0 gofmt -l)
if [ -n "$unformatted" ]; then
  echo "not formatted: $unformatted" >&2
  exit 1
fi

echo "== go vet"
go vet ./...
go vet -tags mage .
go vet -tags clients ./tests/...

echo "== golangci-lint $version"
if [ -x "$tools/bin/golangci-lint" ]; then
  :
elif command -v micromamba >/dev/null; then # Compiling it takes minutes.
  micromamba create -q -y -p "$tools" --override-channels -c conda-forge "golangci-lint=$version"
else
  GOBIN=$tools/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
"$tools/bin/golangci-lint" run ./...
