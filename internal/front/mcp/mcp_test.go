package mcp

import (
	"encoding/json"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestAnEmptyNameIsRefusedAndAMissingNameIsNot(t *testing.T) {
	t.Parallel()
	for arguments, wantRefused := range map[string]bool{``: false, `{}`: false, `{"name": "w"}`: false, `{"name": ""}`: true} {
		req := &sdk.CallToolRequest{Params: &sdk.CallToolParamsRaw{Arguments: json.RawMessage(arguments)}}
		if err := refuseEmptyName(req); (err != nil) != wantRefused {
			t.Errorf("%s: got %v", arguments, err)
		}
	}
}

func TestOnlyCodexNamesTheCallerInACall(t *testing.T) {
	t.Parallel()
	fromCodex := sdk.Meta{"sessionId": "7", "x-codex-turn-metadata": nil}
	for _, c := range []struct {
		meta                sdk.Meta
		explicitOwner, want string
	}{
		{nil, "", "mcp-1"},
		{sdk.Meta{"sessionId": "7"}, "", "mcp-1"},
		{fromCodex, "", "codex-7"},
		{fromCodex, "ann", "ann"},
	} {
		s := new(server)
		s.Client.Owner = "mcp-1"
		s.Options.ExplicitOwner = c.explicitOwner
		if got := s.callerOf(&sdk.CallToolRequest{Params: &sdk.CallToolParamsRaw{Meta: c.meta}}); got.Owner != c.want {
			t.Errorf("%+v: got %q", c, got.Owner)
		}
	}
}
