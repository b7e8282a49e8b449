//go:build unix

package tests

import (
	"os/exec"
	"strings"
	"testing"
)

func TestShellIntegration(t *testing.T) {
	t.Parallel()
	for _, shell := range []struct{ name, load, status, complete string }{
		{"bash", `eval "$(aw shell-init bash)"`, "$?", `COMP_WORDS=(aw restore ""); COMP_CWORD=2; COMP_LINE="aw restore "; COMP_POINT=11; __start_aw 2>/dev/null; echo "${COMPREPLY[@]}"`},
		{"zsh", `autoload -Uz compinit; compinit -u; eval "$(aw shell-init zsh)"`, "$?", `[[ $_comps[aw] = _aw ]] && aw __complete restore "" 2>/dev/null | head -n 1`},
		{"fish", "aw shell-init fish | source", "$status", `complete -C "aw restore "`},
	} {
		t.Run(shell.name, func(t *testing.T) {
			if _, err := exec.LookPath(shell.name); err != nil {
				t.Skip(err)
			}
			s := parallel(t)
			s.env = append(s.env, "SCRIPT="+strings.Join([]string{
				shell.load, "aw worktree w >/dev/null", "aw --owner cd -C . cd w", "pwd", "cd src", "aw worktree-remove", "echo " + shell.status,
				"echo x > new", "aw release-and-cleanup --discard >/dev/null", "pwd", "ls -A worktrees", "aw cd nothing", "echo " + shell.status, shell.complete,
			}, "\n"))
			s.expect(shell.name+` -c "$SCRIPT"`, s.repo+"/worktrees/w\n3\n"+s.repo+"\n1\nw")
			s.expect("aw worktree v >/dev/null; aw __complete release '' 2>/dev/null", "v\n:4")
		})
	}
}

func TestTheShellHasAWorktreesVariablesOnlyInsideIt(t *testing.T) {
	t.Parallel()
	for shell, load := range map[string]string{"bash": `eval "$(aw shell-init bash)"`, "zsh": `eval "$(aw shell-init zsh)"`, "fish": "aw shell-init fish | source"} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skip(err)
			}
			s := parallel(t)
			const show = `sh -c 'echo "[$AW_NAME $AW_PORT $AW_SLUG]"'`
			inside := s.run("aw worktree w >&2; aw exec w -- " + show)
			s.env = append(s.env, "SCRIPT="+strings.Join([]string{load, "aw cd w", show, "aw rename w v >/dev/null", show, "aw cd", show}, "\n"))
			s.expect(shell+` -c "$SCRIPT"`, inside+"\n"+strings.Replace(inside, "[w ", "[v ", 1)+"\n[  ]")
		})
	}
}

func TestTheShellsVariablesFollowACdAndARenameElsewhere(t *testing.T) {
	t.Parallel()
	for _, shell := range []struct{ name, load, prompt string }{
		{"bash", `eval "$(aw shell-init bash)"`, `eval "$PROMPT_COMMAND"`},
		{"zsh", `eval "$(aw shell-init zsh)"`, "$precmd_functions"},
		{"fish", "aw shell-init fish | source", "_aw_export"},
	} {
		t.Run(shell.name, func(t *testing.T) {
			if _, err := exec.LookPath(shell.name); err != nil {
				t.Skip(err)
			}
			s := parallel(t)
			s.run("aw worktree w; git worktree add -q worktrees/hand; aw claim hand")
			const show = ` && sh -c 'echo "[$AW_NAME${AW_PORT:+ with a port}]"'`
			s.env = append(s.env, "SCRIPT="+strings.Join([]string{
				shell.load, "cd worktrees/w" + show, "pushd ../hand >/dev/null" + show, "popd >/dev/null" + show,
				"command aw rename w v >/dev/null", shell.prompt + show, "cd ../.." + show,
			}, "\n"))
			s.expect(shell.name+` -c "$SCRIPT"`, "[w with a port]\n[hand with a port]\n[w with a port]\n[v with a port]\n[]")
		})
	}
}

func TestBashKeepsTheUsersOwnCd(t *testing.T) {
	s := parallel(t)
	s.env = append(s.env, `SCRIPT=cd() { builtin cd "$@" && echo mine; }; export -f cd
		eval "$(aw shell-init bash)"; eval "$(aw shell-init bash)"
		cd worktrees/w && echo $AW_NAME; cd nowhere || echo failed; bash -c "cd .."`)
	s.expect(`aw worktree w >&2; bash -c "$SCRIPT"`, "mine\nw\nfailed\nmine")
}

func TestThePromptLeavesAWorktreeThatSomethingElseRemoved(t *testing.T) {
	s := parallel(t)
	s.run(`aw worktree w
bash --norc -i <<'TYPED'
eval "$(aw shell-init bash)"
aw cd w
pwd > $TEST_WORK/before
command aw release-and-cleanup
pwd > $TEST_WORK/after
TYPED`)
	s.expect("cat ../before", s.repo+"/worktrees/w")
	s.expect("cat ../after; ls -A worktrees", s.repo)
}
