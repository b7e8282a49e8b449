package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/activework/activework/internal/claude"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
)

const (
	claudeSettings = ".claude/settings.json"
	claudeCommand  = "aw hook claude"
)

func (p *plan) claude() error {
	before, err := p.read(claudeSettings)
	after := before
	if err == nil {
		after, err = p.withHooks(before)
	}
	if err != nil {
		return problem.New(problem.Failed, problem.BadSettings, "cannot add hooks to %s, so nothing was changed: %v", claudeSettings, err)
	}
	p.extend(claudeSettings, before, after)
	return nil
}

// withHooks returns the settings with our hooks, or as they are if they have them.
func (p *plan) withHooks(original []byte) ([]byte, error) {
	data, err := text.Decode(original)
	if err != nil {
		return nil, err
	}
	settings, err := parseObject(data)
	if err != nil {
		return nil, err
	}
	hooks, err := parseObject(settings.get("hooks"))
	if err != nil {
		return nil, err
	}
	added := false
	for _, event := range claude.Events {
		var groups []json.RawMessage
		if existing := hooks.get(event); existing != nil {
			if json.Unmarshal(existing, &groups) != nil {
				return nil, errors.New("hooks." + event + " is not a list")
			}
			if bytes.Contains(existing, []byte(claudeCommand)) {
				continue
			}
		}
		if len(groups) > 0 && event == claude.WorktreeCreate {
			p.Warnings = append(p.Warnings, claudeSettings+" has another "+event+" hook; keep only one, or two worktrees are made")
		}
		ours := json.RawMessage(`{"hooks": [{"type": "command", "command": "` + claudeCommand + `"}]}`)
		hooks, added = hooks.set(event, encodeList('[', append(groups, ours), ']')), true
	}
	if !added {
		return original, nil
	}
	var out bytes.Buffer
	err = json.Indent(&out, settings.set("hooks", hooks.encode()).encode(), "", "  ")
	return append(out.Bytes(), '\n'), err
}

// object is a JSON object that keeps its keys in order and its values as written.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

func parseObject(data []byte) (object, error) {
	if data = bytes.TrimSpace(data); len(data) == 0 || string(data) == "null" {
		return nil, nil
	}
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil, errors.New("expected a JSON object")
	}
	var o object
	for decoder.More() {
		token, _ := decoder.Token()
		var m member
		m.key, _ = token.(string)
		if err := decoder.Decode(&m.value); err != nil {
			return nil, err
		}
		o = o.set(m.key, m.value)
	}
	return o, nil
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

func (o object) get(key string) json.RawMessage {
	if i := o.index(key); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o object) set(key string, value json.RawMessage) object {
	if i := o.index(key); i >= 0 {
		o[i].value = value
		return o
	}
	return append(o, member{key, value})
}

func (o object) encode() json.RawMessage {
	var members []json.RawMessage
	for _, m := range o {
		key, _ := json.Marshal(m.key)
		members = append(members, slices.Concat(key, []byte(":"), m.value))
	}
	return encodeList('{', members, '}')
}

func encodeList(opening byte, items []json.RawMessage, closing byte) json.RawMessage {
	out := []byte{opening}
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, closing)
}
