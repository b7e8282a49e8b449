//go:build unix

package tests

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/activework/activework/internal/sys/occupancy"
)

const gitConfig = `[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
[safe]
directory = *
[advice]
detachedHead = false
[gc]
auto = 0
[maintenance]
auto = false
`

// firstCommit makes the repository that every test starts from.
const firstCommit = `git init -q --template= repo; cd repo
mkdir src .git/hooks; seq 1 20 > src/app.txt; echo hello > README
printf '.env\nnode_modules/\nbuild/\n' > .gitignore
git add .; git commit -qm 'First commit'`

// prepare gives work a private HOME and a repository in work/repo. It returns
// the environment, and a function that ends every process started with it and
// returns the data races that any of them reported.
func prepare(work string) (env []string, stop func() error, err error) {
	home := filepath.Join(work, "home")
	if err := os.MkdirAll(home, 0o777); err != nil {
		return nil, nil, err
	}
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o666); err != nil {
		return nil, nil, err
	}

	mark := "TEST_WORK=" + work
	env = []string{
		mark,
		"HOME=" + home,
		"PATH=" + testPath(),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_EDITOR=true",
		"GORACE=" + raceOptions(work),
	}
	env = append(env, goEnv()...)
	env = append(env, leanRuntime()...)

	if err := copyFirstRepository(filepath.Join(work, "repo"), env); err != nil {
		return nil, nil, err
	}

	stop = func() error {
		occupancy.Stop(0, func() []int { return occupancy.Marked(context.Background(), mark) })
		return reportedRaces(work)
	}
	return env, stop, nil
}

// firstRepository runs firstCommit once, and returns the repository.
var firstRepository = sync.OnceValues(func() (string, error) {
	// The folder that holds aw is deleted when the last test has ended.
	aw, err := exec.LookPath("aw")
	if err != nil {
		return "", err
	}
	dir := filepath.Dir(aw)
	if err := os.WriteFile(filepath.Join(dir, ".gitconfig"), []byte(gitConfig), 0o666); err != nil {
		return "", err
	}
	cmd := exec.Command("sh", "-ec", firstCommit)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "PATH=" + testPath(), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return filepath.Join(dir, "repo"), nil
})

func copyFirstRepository(to string, env []string) error {
	from, err := firstRepository()
	if err != nil {
		return err
	}
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	refresh := exec.Command("git", "-C", to, "update-index", "--refresh") // The index knows the original files.
	refresh.Env = env
	if out, err := refresh.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// testPath is our own PATH, which has aw, with the programs in testdata/bin.
func testPath() string {
	return filepath.Join(module, "tests", "testdata", "bin") + ":" + os.Getenv("PATH")
}

// module is the root of this repository.
var module, _ = filepath.Abs("..")

// goEnv lets the go command use the real caches from a private HOME.
var goEnv = sync.OnceValue(func() []string {
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOSUMDB", "GOTOOLCHAIN"}
	out, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		panic(err)
	}
	for i, value := range strings.Split(string(out), "\n")[:len(names)] {
		names[i] += "=" + value
	}
	return names
})

// otherFilesystem returns a writable folder that is not on the temporary folder's filesystem, or "".
func otherFilesystem() string {
	var here, there syscall.Stat_t
	if syscall.Stat(os.TempDir(), &here) != nil || syscall.Stat("/dev/shm", &there) != nil || here.Dev == there.Dev {
		return ""
	}
	return "/dev/shm"
}
