// Package scripts holds the scripts that aw hands out.
package scripts

import _ "embed"

var (
	// Make is the Make include.
	//go:embed activework.mk
	Make string
	// Shell is the integration for bash and zsh.
	//go:embed aw.sh
	Shell string
	// Fish is the integration for fish.
	//go:embed aw.fish
	Fish string
)
