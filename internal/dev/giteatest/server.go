// Package giteatest runs a real Gitea on loopback, for tests. The program gitea must be on the PATH. Start with New.
package giteatest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// The server's two accounts, and the password of every account.
const (
	Writer   = "writer"
	Reader   = "reader"
	Password = "dummy-password"
)

// settings is app.ini, less the port. Gitea refuses to run as root, as CI may, unless the first line allows it.
// Each request hashes the password, so the hash is the cheapest there is.
const settings = `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true

[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]d
ROOT_URL = http://127.0.0.1:%[1]d/
OFFLINE_MODE = true
DISABLE_SSH = true

[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000

[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16

[oauth2]
ENABLED = false

[cron.update_checker]
ENABLED = false

[log]
LEVEL = Warn
`

// Server is a Gitea with all its data in one folder.
type Server struct {
	dir string
	// Host is its address and port.
	Host string

	// These are set while it runs. Exited is closed when the process has ended.
	process  *os.Process
	exited   chan struct{}
	watchdog *watchdog
}

// New makes the settings, the database and the accounts.
func New(dir string) (*Server, error) {
	if _, err := exec.LookPath("gitea"); err != nil {
		return nil, fmt.Errorf("these tests need the real gitea: %w", err)
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, Host: address.String()}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	if err := os.WriteFile(s.path("app.ini"), fmt.Appendf(nil, settings, address.Port), 0o600); err != nil {
		return nil, err
	}
	for _, args := range [][]string{{"migrate"}, createAccount(Writer), createAccount(Reader)} {
		if out, err := s.command(args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("gitea %q: %w\n%s", args, err, out)
		}
	}
	return s, nil
}

func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

// AddAccount makes one more account.
func (s *Server) AddAccount(name string) error {
	if out, err := s.command(createAccount(name)...).CombinedOutput(); err != nil {
		return fmt.Errorf("add the account %s: %w\n%s", name, err, out)
	}
	return nil
}

func createAccount(name string) []string {
	return []string{"admin", "user", "create", "--username", name, "--email", name + "@example.com", "--password", Password, "--must-change-password=false"}
}

// SkipPushChecks takes away the hooks that could refuse a push to a repository, given as OWNER/NAME. Each starts
// gitea again. The hook that tells pull requests of a push stays, and so do the rules for merging.
func (s *Server) SkipPushChecks(repository string) error {
	hooks := s.path(filepath.Join("data", "gitea-repositories", repository+".git", "hooks"))
	return errors.Join(os.Remove(filepath.Join(hooks, "pre-receive")), os.Remove(filepath.Join(hooks, "update")))
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

// command runs gitea with nothing of the user's environment but the PATH. Each hook of a push starts gitea
// again, and rarer garbage collection makes that cheaper.
func (s *Server) command(args ...string) *exec.Cmd {
	folders := []string{"--work-path", s.dir, "--custom-path", s.path("custom"), "--config", s.path("app.ini")}
	cmd := exec.Command("gitea", append(folders, args...)...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "TMPDIR=" + s.dir, "GIT_CONFIG_NOSYSTEM=1", "GOGC=400"}
	return cmd
}

// Start returns once the server answers.
func (s *Server) Start() error {
	log, err := os.OpenFile(s.path("web.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	web := s.command("web")
	web.Stdout = log
	web.Stderr = log
	if err := web.Start(); err != nil {
		return err
	}
	s.process = web.Process
	s.exited = make(chan struct{})
	go func() {
		_ = web.Wait() // The log says why.
		close(s.exited)
	}()

	s.watchdog, err = watch(s.process)
	if err == nil {
		err = s.awaitAnswer()
	}
	if err != nil {
		s.Stop()
		return fmt.Errorf("start Gitea: %w\n%s", err, s.Log())
	}
	return nil
}

func (s *Server) awaitAnswer() error {
	giveUp := time.After(2 * time.Minute)
	for {
		err := s.Ask(http.MethodGet, "user", "")
		if err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return errors.New("it has exited")
		case <-giveUp:
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Stop kills the server, as a power cut would.
func (s *Server) Stop() {
	if s.watchdog != nil {
		s.watchdog.dismiss()
		s.watchdog = nil
	}
	_ = s.process.Kill() // It may have ended already.
	<-s.exited
}

// Log returns what the server has printed.
func (s *Server) Log() string {
	text, err := os.ReadFile(s.path("web.log"))
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// Ask sends a request to the API as the writer. Any answer but a success is an error.
func (s *Server) Ask(method, path, body string) error {
	_, err := s.AskAs(Writer, method, path, body)
	return err
}

// AskAs is Ask for any account. It returns the answer.
func (s *Server) AskAs(account, method, path, body string) ([]byte, error) {
	request, err := http.NewRequest(method, "http://"+s.Host+"/api/v1/"+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(account, Password)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	client := http.Client{Timeout: time.Minute}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("%s %s: %s\n%s", method, path, response.Status, answer)
	}
	return answer, err
}
