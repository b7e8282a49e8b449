package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// makeClaimed makes $1 claimed worktrees. A quarter have a commit, a quarter uncommitted work, and a few share a file.
const makeClaimed = `i=0
while [ $i -lt "$1" ]; do
	i=$((i + 1))
	w=$(aw worktree w$i --owner agent$i --files "part$i/**" 2>/dev/null)
	case $((i % 4)) in
	0) echo $i > "$w/own$i.txt"; git -C "$w" add .; git -C "$w" commit -qm Work ;;
	1) echo $i > "$w/own$i.txt" ;;
	esac
	if [ $((i % 10)) = 0 ]; then echo "// $i" >> "$w/shared$((i / 40)).txt"; fi
done`

// agents times the hooks and conflicts.
func (l *lab) agents() {
	repo := l.claimedWorktrees("agents", "src/crypto", 40)
	own := filepath.Join(repo, "worktrees", "own")
	l.sh(repo, "aw worktree own; aw release own")
	l.env = append(l.env, "CLAUDE_PID="+strconv.Itoa(os.Getpid()))
	hook := func(name, tool, input string) job {
		event := fmt.Sprintf(`{"session_id": "s", "cwd": %q, "hook_event_name": %q, "tool_name": %q, "tool_input": %s}`, own, name, tool, input)
		return func() sample { return l.runWith(strings.NewReader(event), 0, own, "aw", "hook", "claude") }
	}
	edit := hook("PreToolUse", "Edit", `{"file_path": "crypto.go"}`)
	command := hook("PreToolUse", "Bash", `{"command": "go test ./... && rm -rf out"}`)
	l.sh(own, "echo // >> crypto.go; sleep 2")
	command()
	l.waitUntilIdle(repo)

	revParse := l.timed(own, "git", "rev-parse", "HEAD")
	ours, baseline := alternate(10*l.rounds, edit, revParse)
	l.printRow("The edit hook, among 40 claimed worktrees", ours, baseline, 8)
	firstEdit := func() sample {
		l.sh(repo, "touch crypto.go") // The hook must then compare the file's copies again.
		return edit()
	}
	first, firstBaseline := alternate(10*l.rounds, firstEdit, revParse)
	l.printRow("The same, for the first edit of a file", first, firstBaseline, noTarget)
	ask, goOn := hook("PermissionRequest", "Bash", "{}"), hook("PostToolUse", "Bash", "{}")
	changeState := func() sample {
		ask()
		return goOn()
	}
	recording, recordingBaseline := alternate(10*l.rounds, changeState, revParse)
	l.printRow("A hook that records a change of state", recording, recordingBaseline, 5)
	l.waitForAgent(repo, ask, goOn)
	ours, saving := alternate(10*l.rounds, command, l.timed(own, "aw", "checkpoint"))
	l.printRow("The shell hook, against ten `git rev-parse` and a checkpoint", ours, sample{took: 10*baseline.took + saving.took}, 1)

	l.conflicts(repo, "40", 3)
	l.conflicts(l.claimedWorktrees("agents-400", "src/sort", 400), "400", noTarget)
	l.serverMemory(l.claimedWorktrees("mcp", "src/sort", 4))
}

// waitAsPerson runs wait as an orphan. This process plays the agent, whose own descendants may not wait for it.
const waitAsPerson = `unset CLAUDE_PID; ({ sleep 0.1; aw wait own --timeout=1m; } &) | grep waiting`

// waitForAgent times how long wait goes on after its agent has stopped working.
func (l *lab) waitForAgent(repo string, stopWorking, work job) {
	delay := func() sample {
		work()
		waiter := *l // It keeps its own failure.
		ended := make(chan time.Time)
		go func() {
			waiter.run(repo, "sh", "-ec", waitAsPerson)
			ended <- time.Now()
		}()
		time.Sleep(time.Second / 2)
		changed := time.Now()
		stopWorking()
		took := (<-ended).Sub(changed)
		l.err = errors.Join(l.err, waiter.err)
		return sample{took: took}
	}
	ours, second := alternate(l.rounds, delay, func() sample { return sample{took: time.Second} })
	l.printRow("From a change of state to the end of `wait`, against a second", ours, second, 1)
	work()
}

func (l *lab) claimedWorktrees(name, source string, count int) string {
	repo := l.repository(name, source)
	l.run(repo, "sh", "-ec", makeClaimed+"\nsleep 2;"+refreshIndexes, "sh", strconv.Itoa(count))
	l.waitUntilIdle(repo)
	return repo
}

func (l *lab) conflicts(repo, count string, target float64) {
	forecast := func() sample { return l.runWith(nil, 1, repo, "aw", "conflicts", "--json") }
	ours, baseline := alternate(l.rounds, forecast, l.timed(repo, "aw", "status", "--json"))
	l.printRow("`conflicts` over "+count+" worktrees, against `status`", ours, baseline, target)
}

// callServer has the MCP server answer $1 calls of status, one after another.
const callServer = `rm -f "$LAB/requests"; mkfifo "$LAB/requests"
aw mcp < "$LAB/requests" | {
	exec 3> "$LAB/requests"
	echo '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}' >&3
	read -r answer
	echo '{"jsonrpc":"2.0","method":"notifications/initialized"}' >&3
	for id in $(seq "$1"); do
		echo '{"jsonrpc":"2.0","id":'$id',"method":"tools/call","params":{"name":"status"}}' >&3
		read -r answer
		case $answer in *'"worktrees"'*) ;; *) exit 1 ;; esac
	done
}`

// serverMemory shows whether the MCP server's memory grows with its calls.
func (l *lab) serverMemory(repo string) {
	few := l.run(repo, "sh", "-ec", callServer, "sh", "100")
	many := l.run(repo, "sh", "-ec", callServer, "sh", "1000")
	l.printRow("100 calls of the MCP server", few, few, noTarget)
	l.printRow("1,000 calls of the MCP server, against 100", many, few, noTarget)
}
