# activework for bash and zsh: "aw cd", a worktree's variables, and a way out of a removed worktree.

aw() {
  local code=0 dir word name= previous= moves=yes
  for word in "$@"; do
    case $previous:$word in
    -C:* | --directory:* | --owner:*) ;;
    *:-h | *:--help | *:--json) moves=no ;;
    *:-*) ;;
    *) name=${name:-$word} ;;
    esac
    previous=$word
  done
  case $moves:$name in
  yes:cd | yes:ui) dir=$(AW_SHELL=1 command aw "$@") && { [ -z "$dir" ] || builtin cd -- "$dir"; } || code=$? ;;
  no:cd | no:ui) command aw "$@" || code=$? ;;
  *:__complete*) command aw "$@"; return ;;
  *) AW_SHELL=1 command aw "$@" || code=$? ;;
  esac
  _aw_exported_for=unknown # Export again, because the command may have renamed the worktree.
  _aw_leave
  return "$code"
}

# Runs before each prompt. It leaves a worktree that is gone, and then updates the variables.
_aw_leave() {
  local code=$? dir=$PWD line=
  while [ -n "$dir" ] && [ ! -e "$dir/.git" ]; do dir=${dir%/*}; done
  if [ -f "$dir/.git" ]; then IFS= read -r line <"$dir/.git" || true; fi
  case $line in
  */activework/removed-worktree)
    if dir=$(AW_SHELL=1 command aw cd) && builtin cd -- "$dir"; then
      printf 'The worktree is gone; now in %s\n' "$dir" >&2
      command aw __tidy || true
    fi
    ;;
  esac
  _aw_export
  return "$code"
}

# Exports the variables of the worktree that the shell is in, and unsets them outside a worktree.
# _aw_exported_for is the worktree that they describe and its record, so aw runs only when one of those changes.
_aw_export() {
  local dir=$PWD line record=
  while [ -n "$dir" ]; do
    if [ -f "$dir/.git" ] && IFS= read -r line <"$dir/.git"; then
      line=${line#gitdir: }
      case $line in /*) ;; *) line=$dir/$line ;; esac
      if [ -f "$line/activework.json" ]; then
        IFS= read -r -d '' record <"$line/activework.json" || true
        break
      fi
    fi
    dir=${dir%/*}
  done
  [ "$dir$record" != "${_aw_exported_for-unknown}" ] || return 0
  _aw_exported_for=$dir$record
  unset AW_NAME AW_PORT AW_SLUG
  [ -n "$dir" ] || return 0
  while IFS= read -r line; do
    case $line in AW_NAME=* | AW_PORT=* | AW_SLUG=*) export "${line?}" ;; esac
  done <<<"$(command aw -C "$dir" __variables 2>/dev/null)"
}

# Bash has no hook for a change of folder. So this wraps a command such as cd, or the user's function of that name.
# The wrapper also works in tools that copy a shell's functions, and leave out those that start with an underscore.
_aw_export_after() {
  local definition run="builtin $1"
  if definition=$(declare -f "$1"); then
    case $definition in *_aw_export*) return 0 ;; esac
    run=aw_wrapped_$1
    eval "function $run ${definition#"$1"}"
    case $(declare -pF "$1") in 'declare -fx'*) export -f "${run?}" ;; esac # Child shells inherit the wrapper then.
  fi
  eval "function $1 {
    $run \"\$@\" || return
    if declare -F _aw_export >/dev/null; then _aw_export; fi
  }"
}

# The variables follow each change of folder at once, or "cd ../other && docker compose down" would stop the wrong services.
if [ -n "${ZSH_VERSION-}" ]; then
  autoload -Uz add-zsh-hook
  add-zsh-hook precmd _aw_leave
  add-zsh-hook chpwd _aw_export
  if whence compdef >/dev/null; then eval "$(command aw completion zsh)"; fi
else
  case ${PROMPT_COMMAND-} in
  *_aw_leave*) ;;
  *) PROMPT_COMMAND="_aw_leave${PROMPT_COMMAND:+;$PROMPT_COMMAND}" ;;
  esac
  _aw_export_after cd
  _aw_export_after pushd
  _aw_export_after popd
  # The generated completion needs this one function of the bash-completion package.
  if ! declare -F _get_comp_words_by_ref >/dev/null; then
    _get_comp_words_by_ref() {
      words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD - 1]}
    }
  fi
  eval "$(command aw completion bash)"
fi
