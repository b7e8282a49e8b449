package agent

import (
	"os"
	"slices"
)

// Codex and Gemini do not pass variables to an MCP server unless the server's settings name them.

// RedactedByGemini lists the variables that git, ssh and the forges need, and that Gemini leaves
// out because they look secret: by a word in the name, or by a password in the value.
var RedactedByGemini = []string{
	"SSH_AUTH_SOCK",
	"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
	"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN", "GITEA_TOKEN",
	"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CERT", "GIT_SSL_KEY",
	"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL",
}

// ServerVariables lists every variable that our MCP server needs, apart from PATH and HOME.
// Codex passes on none of them by itself.
var ServerVariables = slices.Concat(RedactedByGemini, []string{
	"GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "GNUPGHOME",
	"GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSH_VARIANT",
	"NO_PROXY", "no_proxy", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH",
	"GH_HOST", "GITLAB_HOST", "GITLAB_URI", "GL_HOST", "GITLAB_API_HOST", "GITEA_HOST",
	"GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "XDG_CONFIG_HOME",
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
	// These lead to the keyring, and to git's cache of credentials.
	"DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "XDG_CACHE_HOME",
	"AW_NETWORK_TIMEOUT",
})

// UnsetBlankVariables unsets the variables in RedactedByGemini that
// the user has not set. Gemini passes those on as "", or as "$NAME", and git
// would then see an author with no name, or a proxy that is turned off.
func UnsetBlankVariables() {
	for _, name := range RedactedByGemini {
		if value := os.Getenv(name); value == "" || value == "$"+name {
			_ = os.Unsetenv(name) // It fails only for a name that is not valid.
		}
	}
}

// SessionVariables lists the variables by which a process counts as part of an agent's session.
// An agent that another agent starts must not inherit them.
func SessionVariables() []string {
	names := []string{"CLAUDECODE"}
	for _, c := range Clients {
		names = append(names, c.projectVar, c.pidVar, c.envFileVar, c.markVar, c.sessionVar)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
