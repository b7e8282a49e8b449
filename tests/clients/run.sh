#!/usr/bin/env bash
# Installs the pinned programs into the user's cache, once, and runs the tests
# of this folder. Arguments go to go test.
set -euo pipefail
cd "$(dirname "$0")"

npm_packages=(
  @anthropic-ai/claude-code@2.1.358
  @openai/codex@0.177.3
  @google/gemini-cli@0.72.0
  @modelcontextprotocol/sdk@1.32.3
)

cache=${XDG_CACHE_HOME:-$HOME/.cache}/activework/clients

# install_once NAME PACKAGE... has install_NAME put the packages in the folder
# $cache/NAME, unless these very ones are there.
install_once() {
  local name=$1 prefix=$cache/$1
  shift
  if [ "$(cat "$prefix/pinned" 2>/dev/null)" = "$*" ]; then
    return
  fi
  echo "== install $*"
  mkdir -p "$cache"
  rm -rf "$prefix"
  "install_$name" "$prefix" "$@"
  echo "$*" >"$prefix/pinned"
}

install_npm() {
  if ! command -v npm >/dev/null; then
    echo "npm was not found: install Node.js 20 or later" >&2
    exit 1
  fi
  npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error --prefix "$@"
}

install_once npm "${npm_packages[@]}"

# Go's test cache does not see the sources of the aw that the tests build.
AW_TEST_CLIENTS=$cache go test -tags clients -count=1 "$@" .
