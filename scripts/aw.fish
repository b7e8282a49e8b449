# activework for fish: "aw cd", and a way out of a removed worktree.

function aw
    if string match -q -- '__complete*' "$argv[1]"
        command aw $argv
        return
    end
    set -l names
    set -l previous
    for word in $argv
        if not contains -- "$previous" -C --directory --owner; and not string match -q -- '-*' $word
            set -a names $word
        end
        set previous $word
    end
    if contains -- "$names[1]" cd ui; and not string match -qr -- '^(-h|--help|--json)$' $argv
        set -l dir (AW_SHELL=1 command aw $argv); and begin
            test -z "$dir"; or cd $dir
        end
    else
        AW_SHELL=1 command aw $argv
    end
    set -l code $status
    _aw_leave
    return $code
end

# Runs before each prompt, and starts no process unless the worktree is gone.
function _aw_leave --on-event fish_prompt
    set -l dir $PWD
    while test -n "$dir"; and not test -e "$dir/.git"
        set dir (string replace -r '/[^/]*$' '' -- $dir)
    end
    test -f "$dir/.git"; and read -l line <"$dir/.git"; or return 0
    string match -q -- '*/activework/removed-worktree' $line; or return 0
    if set dir (AW_SHELL=1 command aw cd); and cd $dir
        printf 'The worktree is gone; now in %s\n' $dir >&2
        command aw __tidy
    end
end

command aw completion fish | source
