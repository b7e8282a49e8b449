package occupancy

import (
	"github.com/shirou/gopsutil/v4/host"
	"golang.org/x/sys/unix"
)

func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}

// machineID is the hardware's UUID. Reading it starts a program.
func machineID(string) string {
	id, _ := host.HostID()
	return id
}
