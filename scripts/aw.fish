# activework for fish: "aw cd", a worktree's variables, and a way out of a removed worktree.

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
    set -g _aw_exported_for unknown # Export again, because the command may have renamed the worktree.
    _aw_export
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

# Exports the variables of the worktree that the shell is in, and unsets them outside a worktree.
# They follow each change of folder at once, or "cd ../other && docker compose down" would stop the wrong services.
# _aw_exported_for is the worktree that they describe and its record, so aw runs only when one of those changes.
function _aw_export --on-event fish_prompt --on-variable PWD
    set -l dir $PWD
    set -l record ''
    while test -n "$dir"
        if test -f "$dir/.git"; and read -l line <"$dir/.git"
            set -l admin (string replace 'gitdir: ' '' -- $line)
            string match -q -- '/*' $admin; or set admin "$dir/$admin"
            if test -f "$admin/activework.json"
                read -z record <"$admin/activework.json"
                break
            end
        end
        set dir (string replace -r '/[^/]*$' '' -- $dir)
    end
    set -q _aw_exported_for; and test "$dir$record" = "$_aw_exported_for"; and return 0
    set -g _aw_exported_for "$dir$record"
    set -e -g AW_NAME
    set -e -g AW_PORT
    set -e -g AW_SLUG
    test -n "$dir"; or return 0
    for variable in (command aw -C $dir __variables 2>/dev/null | string match -r '^AW_(?:NAME|PORT|SLUG)=.*')
        set -gx (string split -m 1 = -- $variable)
    end
end

command aw completion fish | source
