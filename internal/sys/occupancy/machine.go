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

// BootID names this machine or container until it restarts, whatever its host name. It is "" if unknown.
func BootID() string { return digest(bootID()) }

// MachineID names this machine through restarts, among those that can reach a folder.
// It is "" where no id is known to tell them apart, as in a container.
func MachineID(dir string) string { return digest(machineID(dir)) }

// digest hides an id, which the system may treat as confidential.
func digest(id string) string {
	if id == "" {
		return ""
	}
	sum := sha256.Sum256([]byte("activework " + id))
	return hex.EncodeToString(sum[:8])
}
