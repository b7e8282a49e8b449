package config_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/repo/config"
)

func TestTheSettingsOfTasks(t *testing.T) {
	t.Parallel()
	got, err := config.Parse("f", []byte("rounds: 0\nagent_args: [--max-turns, 5, 'a, b']\ncommit_message: '{id} {title}'"))
	if err != nil || got.Rounds == nil || *got.Rounds != 0 || !slices.Equal(got.AgentArgs, []string{"--max-turns", "5", "a, b"}) || got.CommitMessage != "{id} {title}" {
		t.Errorf("got %+v, %v", got, err)
	}
	for written, want := range map[string]string{
		"rounds: -1":                 "from 0 to 100",
		"agent_args: --say 'a b'":    "as a list",
		"agent_args: [{model: x}]":   "list of arguments",
		"agent_args: [--add-dir, ~]": "put it in quotes",
		"commit_message: {id}":       "in quotes",
		"commit_message: Fix #12":    "in quotes",
		"commit_message: Fix #{id}":  "in quotes",
		"commit_message: x {ticket}": "unknown placeholder {ticket}",
		"commit_message: x ${id}":    "unknown placeholder ${id}",
	} {
		if _, err := config.Parse("f", []byte(written)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", written, err, want)
		}
	}
}
