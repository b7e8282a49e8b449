package share

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/record"
)

// request is a Want that a live command has left for whichever command talks to the remote next.
type request struct {
	Want   Want    `json:"want"`
	Answer *Answer `json:"answer,omitempty"`

	// stem is the path of its files, less their extension. Its author holds the lease.
	stem  string
	lease *lease.Lease
}

var requestFormat = record.Format[request]{Version: 1, Volatile: true}

func requestsDir(w *workspace.Workspace) string { return filepath.Join(w.Board().Dir, "requests") }

func submit(w *workspace.Workspace, want Want) (*request, error) {
	if err := state.MakeDir(requestsDir(w), 0o777); err != nil {
		return nil, err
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

// reload reports whether the request has been answered.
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

// liveRequests returns those of living commands, oldest first, and deletes the others.
func liveRequests(w *workspace.Workspace) ([]*request, error) {
	ids, err := record.IDs(requestsDir(w))
	if err != nil {
		return nil, err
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
		if stored.stem = stem; found {
			live = append(live, &stored)
		}
	}
	return live, nil
}
