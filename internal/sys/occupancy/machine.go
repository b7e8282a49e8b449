package occupancy

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"sync"
)

// HostName is this machine's name, or "" if that cannot be read. It is read once, so
// all that one process records has the same name.
var HostName = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	return name
})

// BootID returns an id for this machine or container that lasts until it restarts, even if the host name changes. It is "" if unknown.
func BootID() string { return digest(bootID()) }

// MachineID returns an id for this machine that survives restarts. It is "" in a
// container, or if dir is on a network disk.
func MachineID(dir string) string { return digest(machineID(dir)) }

// digest hides an id, which the system may treat as confidential.
func digest(id string) string {
	if id == "" {
		return ""
	}
	sum := sha256.Sum256([]byte("activework " + id))
	return hex.EncodeToString(sum[:8])
}
