# activework for bash and zsh: "aw cd", and a way out of a removed worktree.

aw() {
  local code=0 dir
  case "${1-} ${3-}" in
  "-C cd" | "-C ui")
    local name=$3
    dir=$2
    shift 3
    set -- "$name" -C "$dir" "$@"
    ;;
  esac
  case " $* " in
  " cd "*"-h "* | " cd "*"--help "* | " cd "*"--json "*) command aw "$@" || code=$? ;;
  " cd "*) dir=$(AW_SHELL=1 command aw "$@") && builtin cd -- "$dir" || code=$? ;;
  " ui "*"-h "* | " ui "*"--help "* | " ui "*"--json "*) command aw "$@" || code=$? ;;
  " ui "*) dir=$(AW_SHELL=1 command aw "$@") && { [ -z "$dir" ] || builtin cd -- "$dir"; } || code=$? ;;
  " __complete"*) command aw "$@"; return ;;
  *) AW_SHELL=1 command aw "$@" || code=$? ;;
  esac
  _aw_leave
  return "$code"
}

# Runs before each prompt, and starts no process unless the worktree is gone.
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
  return "$code"
}

if [ -n "${ZSH_VERSION-}" ]; then
  autoload -Uz add-zsh-hook
  add-zsh-hook precmd _aw_leave
  if whence compdef >/dev/null; then eval "$(command aw completion zsh)"; fi
else
  case ${PROMPT_COMMAND-} in
  *_aw_leave*) ;;
  *) PROMPT_COMMAND="_aw_leave${PROMPT_COMMAND:+;$PROMPT_COMMAND}" ;;
  esac
  # The generated completion needs this one function of the bash-completion package.
  if ! declare -F _get_comp_words_by_ref >/dev/null; then
    _get_comp_words_by_ref() {
      words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD - 1]}
    }
  fi
  eval "$(command aw completion bash)"
fi
