#!/usr/bin/env bash
# Installs the pinned programs into the user's cache, once, and runs the tests
# that need them: tests/clients, tests/forges and tests/gitea. Arguments go to go test.
set -euo pipefail
cd "$(dirname "$0")/.."

npm_packages=(
  @anthropic-ai/claude-code@2.1.358
  @openai/codex@0.177.3
  @google/gemini-cli@0.72.0
  @modelcontextprotocol/sdk@1.32.3
)
# Each of these has one program, of the package's name.
conda_packages=(gh=2.102.0 glab=1.91.0 gitea=1.25.5)

cache=${XDG_CACHE_HOME:-$HOME/.cache}/activework/clients

# is_installed NAME PACKAGE... succeeds if these very packages are in the folder $cache/NAME.
is_installed() {
  local prefix=$cache/$1
  shift
  [ "$(cat "$prefix/pinned" 2>/dev/null)" = "$*" ]
}

# install_once NAME PACKAGE... has install_NAME put the packages in the folder
# $cache/NAME, unless they are there.
install_once() {
  if is_installed "$@"; then
    return
  fi
  local name=$1 prefix=$cache/$1
  shift
  echo "== install $*"
  mkdir -p "$cache"
  rm -rf "$prefix"
  "install_$name" "$prefix" "$@"
  echo "$*" >"$prefix/pinned"
}

install_npm() {
  npm install --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel=error --prefix "$@"
}

# The packages bring a git and a perl of their own, which must not shadow the
# system's. So bin has links to the wanted programs alone.
install_conda() {
  local prefix=$1 package
  shift
  mkdir -p "$prefix/bin"
  "$conda" create -q -y -p "$prefix/env" --override-channels -c conda-forge "$@"
  for package in "$@"; do
    ln -s "../env/bin/${package%=*}" "$prefix/bin/"
  done
}

require_node() {
  if ! command -v npm >/dev/null || ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
    echo "these tests need Node.js 20 or later, with npm: install it" >&2
    exit 1
  fi
}

# require_on_path PACKAGE... accepts the user's own programs, whatever their versions.
require_on_path() {
  local package missing=()
  for package in "$@"; do
    command -v "${package%=*}" >/dev/null || missing+=("${package/=/ }")
  done
  if [ ${#missing[@]} -gt 0 ]; then
    echo "install micromamba, mamba or conda; or put these programs on the PATH:" >&2
    printf '  %s\n' "${missing[@]}" >&2
    exit 1
  fi
  echo "== no micromamba, mamba or conda, so using the programs on the PATH, which may not be $*"
}

require_node

conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [ -n "$conda" ] || is_installed conda "${conda_packages[@]}"; then
  install_once conda "${conda_packages[@]}"
  PATH=$cache/conda/bin:$PATH
else
  require_on_path "${conda_packages[@]}"
fi

install_once npm "${npm_packages[@]}"

# Go's test cache does not see the sources of the aw that the tests build.
AW_TEST_CLIENTS=$cache go test -tags clients -count=1 "$@" ./clients ./forges ./gitea
