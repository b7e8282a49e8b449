package api

import "github.com/activework/activework/internal/worktree/rename"

// Renamed is the answer of rename.
type Renamed struct {
	Location

	// Details is the full result, for the front ends that print for people.
	Details *rename.Renamed `json:"-"`
}
