package share

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/record"
)

// request is a Want that a running command has stored. Whichever command talks to the remote next answers it.
type request struct {
	Want   Want    `json:"want"`
	Answer *Answer `json:"answer,omitempty"`

	// stem is the path of the request's files, without their extension. The asking command holds the lease.
	stem  string
	lease *lease.Lease
}

var requestFormat = record.Format[request]{Version: 1, Volatile: true}

func requestsDir(w *workspace.Workspace) string { return filepath.Join(w.Board().Dir, "requests") }

func submit(w *workspace.Workspace, want Want) (*request, error) {
	if err := state.MakeDir(requestsDir(w), 0o777); err != nil {
		return nil, fmt.Errorf("create the folder for claim requests: %w", err)
	}
	r := &request{Want: want, stem: filepath.Join(requestsDir(w), state.NewID()+"-"+rand.Text()[:6])}
	var err error
	if r.lease, err = lease.Wait(context.Background(), r.stem+".lock"); err != nil {
		return nil, err
	}
	if err := r.save(); err != nil {
		r.withdraw()
		return nil, err
	}
	return r, nil
}

func (r *request) save() error { return requestFormat.Save(r.stem+".json", *r) }

// reload reads the request's answer from disk, and reports whether there is one.
func (r *request) reload() (bool, error) {
	stored, _, err := requestFormat.Load(r.stem + ".json")
	r.Answer = stored.Answer
	return r.Answer != nil, err
}

func (r *request) withdraw() {
	_ = os.Remove(r.stem + ".json")
	_ = os.Remove(r.stem + ".lock")
	r.lease.Release()
}

// liveRequests returns the requests of running commands, oldest first. It deletes the other requests.
func liveRequests(w *workspace.Workspace) ([]*request, error) {
	ids, err := record.IDs(requestsDir(w))
	if err != nil {
		return nil, fmt.Errorf("list the requests for claims: %w", err)
	}
	var live []*request
	for _, id := range ids {
		stem := filepath.Join(requestsDir(w), id)
		if !lease.IsHeld(stem + ".lock") {
			(&request{stem: stem}).withdraw()
			continue
		}
		stored, found, err := requestFormat.Load(stem + ".json")
		if err != nil {
			return nil, err
		}
		if found {
			stored.stem = stem
			live = append(live, &stored)
		}
	}
	return live, nil
}
