//go:build unix

package tests

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/activework/activework/internal/dev/picture"
)

var redraw = flag.Bool("redraw", false, "write docs/demo.svg")

// erased matches a line of progress, up to the code that clears it.
var erased = regexp.MustCompile(`.*\x1b\[K`)

// recorder runs commands on a terminal, and keeps what they print.
type recorder struct {
	*sandbox
	scenes []picture.Scene
}

// scene clears the screen, and shows a heading.
func (r *recorder) scene(heading string) {
	r.scenes = append(r.scenes, nil)
	r.show(1500*time.Millisecond, "\x1b[33m# "+heading+"\x1b[m")
}

// types shows a command, and then its output for a while.
func (r *recorder) types(command string, pause time.Duration) {
	r.show(time.Second, "\x1b[32m$\x1b[m \x1b[1m"+command+"\x1b[m")
	output := strings.ReplaceAll(r.onTerminal(command), r.work, "/home/me")
	output = erased.ReplaceAllString(output, "")
	r.show(pause, strings.Split(strings.TrimSuffix(output, "\r\n"), "\r\n")...)
}

func (r *recorder) show(pause time.Duration, lines ...string) {
	last := &r.scenes[len(r.scenes)-1]
	*last = append(*last, picture.Step{Lines: lines, Pause: pause})
}

func TestThePictureInTheREADMEIsCurrent(t *testing.T) {
	r := &recorder{sandbox: newStory(t, "picture")}
	r.env = append(r.env, "AW_OWNER=me")
	if *redraw {
		r.run("go -C " + module + " build -o $TEST_WORK/bin/aw ./cmd/aw")
		r.env = append(r.env, "PATH="+r.work+"/bin:"+r.run("echo $PATH"))
	}
	r.run("touch ../hold")

	r.scene("Start two agents, each in a worktree of its own")
	r.types(`aw start login "Fix the login form" --agent claude --detach`, time.Second)
	r.types(`aw start search "Add a search box" --agent claude --detach`, 2*time.Second)
	r.run("until [ -e ../login-1 ] && [ -e ../search-1 ]; do sleep 0.05; done")

	r.scene("See what they are doing")
	r.types("aw status", 2*time.Second)
	r.types("aw diff login --stat", 2500*time.Millisecond)

	r.scene("The agent in login destroys its work: git reset --hard && git clean -fd")
	r.run("rm ../hold; aw wait --timeout 1m; aw send login 'Tidy up'; aw wait --timeout 1m")
	r.types("ls -m worktrees/login", 1500*time.Millisecond)
	r.types("aw undo login", 2*time.Second)
	r.types("ls -m worktrees/login", 4*time.Second)
	r.expect("wc -l < worktrees/login/login.go | tr -d ' '", "24")

	const path = "../docs/demo.svg"
	if *redraw {
		if err := os.WriteFile(path, []byte(picture.Moving(r.scenes)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := os.ReadFile(path)
	if shown := picture.Transcript(r.scenes); err != nil || !sameOutput(picture.TranscriptIn(string(stored)), shown) {
		t.Errorf("docs/demo.svg is out of date: run go tool mage picture (%v). The commands now print:\n%s", err, shown)
	}
}
