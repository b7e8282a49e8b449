package api

import "github.com/activework/activework/internal/sys/problem"

// Init is the answer of init. Its paths are relative to the main checkout.
type Init struct {
	Created   []string `json:"created"`
	Updated   []string `json:"updated"`
	Unchanged []string `json:"unchanged"`
	Warnings  []string `json:"warnings"`
	// Next lists the commands that the user should run now.
	Next []string `json:"next"`
	Failure

	NextHints []problem.Hint `json:"-"`
	// Installed is set if the go commands for the magefile have been run.
	Installed bool `json:"-"`
}

// Trusted is the answer of trust.
type Trusted struct {
	Trusted []Setting `json:"trusted"`
	Failure
}

// Setting is a configuration key and its command.
type Setting struct {
	Key     string `json:"key"`
	Command string `json:"command"`
}

// Script is the answer of shell-init.
type Script struct {
	Script string `json:"script"`
	Failure
}

// Version is the answer of version.
type Version struct {
	Version  string `json:"version"`
	Commit   string `json:"commit"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
	Failure
}
