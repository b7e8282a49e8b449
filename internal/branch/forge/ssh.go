package forge

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
)

// sshLimit is how long ssh may take to read its settings. They can run commands.
const sshLimit = 10 * time.Second

var (
	// openSSH matches a command that runs ssh itself. Another program may not know -G, and might connect.
	openSSH     = text.Regexp(`^(\S*/)?ssh(\s|$)`)
	sshHostName = text.Regexp(`(?m)^hostname (\S+)`)
)

// resolveSSHAlias returns the host that ssh would connect to. "ssh -G" only prints settings, and connects to nothing.
// Configured is git's core.sshCommand. If ssh cannot say, the host stays as it is written.
func resolveSSHAlias(ctx context.Context, remote address, configured string) string {
	command := cmp.Or(os.Getenv("GIT_SSH_COMMAND"), configured)
	if !openSSH().MatchString(command) {
		command = "ssh"
	}
	destination := remote.host
	if remote.user != "" {
		destination = remote.user + "@" + remote.host
	}
	ctx, cancel := context.WithTimeout(ctx, sshLimit)
	defer cancel()
	var settings strings.Builder
	err := shell.Command{Line: command + ` -G -- "$AW_SSH_DESTINATION"`, Env: []string{"AW_SSH_DESTINATION=" + destination}, Output: &settings}.Run(ctx)
	if match := sshHostName().FindStringSubmatch(settings.String()); err == nil && match != nil {
		return match[1]
	}
	return remote.host
}
