package occupancy

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// hostNamespace is the number that the kernel gives the pid namespace outside all containers.
const hostNamespace = "4026531836"

// bootID includes the start of process 1, because a later container may get an earlier one's namespace number.
func bootID() string {
	boot, namespace := bootAndNamespace()
	if boot == "" {
		return ""
	}
	return boot + "/" + namespace + "/" + statField(1, statStartTime)
}

// machineID reads /etc/machine-id. Containers and virtual machines that come from one image often
// have the same id. So the id is used only outside a container, and if dir is on a local disk.
func machineID(dir string) string {
	if _, namespace := bootAndNamespace(); namespace != hostNamespace || !isLocalDisk(dir) {
		return ""
	}
	id, _ := os.ReadFile("/etc/machine-id") // Some systems have none.
	return strings.TrimSpace(string(id))
}

func isLocalDisk(dir string) bool {
	const zfsMagic = 0x2fc12fc1
	local := []uint32{
		unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.BCACHEFS_SUPER_MAGIC,
		unix.ECRYPTFS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, unix.TMPFS_MAGIC, zfsMagic,
	}
	var filesystem unix.Statfs_t
	return unix.Statfs(dir, &filesystem) == nil && slices.Contains(local, uint32(filesystem.Type))
}

// startedHere reports whether a start time was recorded during this boot, and in this pid namespace.
func startedHere(started string) bool {
	boot, namespace := bootAndNamespace()
	ticks, isHere := strings.CutSuffix(started, "/"+boot+"/"+namespace)
	if boot == "" || !isHere {
		return false
	}
	// A process that is older than process 1 ran in an earlier container with the same namespace number.
	theirs, err := strconv.ParseUint(ticks, 10, 64)
	first, _ := strconv.ParseUint(statField(1, statStartTime), 10, 64) // It is 0 if process 1 is hidden from us.
	return err == nil && theirs >= first
}
