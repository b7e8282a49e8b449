package state

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/record"
)

// Claims name a machine by its host name, which may change. Several machines may also share
// one clone. So the clone records which machine has last used each name.

// hostUse is one host name, and the machine that has last used it.
type hostUse struct {
	Name string `json:"name"`
	// Boot and Machine are occupancy's BootID and MachineID. Either may be "".
	Boot    string `json:"boot,omitempty"`
	Machine string `json:"machine,omitempty"`
}

var hostsFormat = record.Format[[]hostUse]{Version: 1}

// mostHosts bounds the record, since each container may bring a new name. The oldest go first.
const mostHosts = 200

// Hosts knows the names that this machine has had. It reads its record only when asked about an unknown name.
type Hosts struct {
	path string
	// proven are the present host name, and the host names of processes that ran here.
	proven    []string
	uses      func() []hostUse
	bootID    func() string
	machineID func() string
}

// Hosts returns this machine's names. If one of the processes ran on this machine, its host name counts too.
func (s Store) Hosts(processes ...occupancy.Identity) *Hosts {
	path := filepath.Join(s.Dir, "hosts.json")
	hosts := &Hosts{
		path:      path,
		bootID:    sync.OnceValue(occupancy.BootID),
		machineID: sync.OnceValue(func() string { return occupancy.MachineID(s.Dir) }),
		uses: sync.OnceValue(func() []hostUse {
			uses, _, _ := hostsFormat.Load(path) // Without the record, an earlier name counts as another machine's.
			return uses
		}),
	}
	if name := occupancy.HostName(); name != "" {
		hosts.proven = []string{name}
	}
	for _, process := range processes {
		if process.Host != "" && !slices.Contains(hosts.proven, process.Host) && process.RanHere() {
			hosts.proven = append(hosts.proven, process.Host)
		}
	}
	return hosts
}

// IsThisHost reports whether name is this machine's name, now or earlier.
func (h *Hosts) IsThisHost(name string) bool {
	if slices.Contains(h.proven, name) {
		return true
	}
	for _, use := range h.uses() {
		if use.Name == name {
			sameBoot := use.Boot != "" && use.Boot == h.bootID()
			return sameBoot || use.Machine != "" && use.Machine == h.machineID()
		}
	}
	return false
}

// Record stores the names that are known to be this machine's. The caller holds the repository's lock.
func (h *Hosts) Record() error {
	uses := slices.Clone(h.uses())
	for _, name := range h.proven {
		if slices.ContainsFunc(uses, func(use hostUse) bool { return use.Name == name && use.Boot == h.bootID() }) {
			continue
		}
		uses = slices.DeleteFunc(uses, func(use hostUse) bool { return use.Name == name })
		uses = append(uses, hostUse{Name: name, Boot: h.bootID(), Machine: h.machineID()})
	}
	if slices.Equal(uses, h.uses()) {
		return nil
	}
	return hostsFormat.Save(h.path, uses[max(0, len(uses)-mostHosts):])
}
