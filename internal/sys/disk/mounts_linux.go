package disk

import (
	"fmt"

	"github.com/moby/sys/mountinfo"
)

// mountPoints returns the paths at which something is mounted. Only this table
// shows a bind mount, which can have the same device as the folder around it.
func mountPoints() (map[string]bool, error) {
	mounts, err := mountinfo.GetMounts(nil)
	if Absent(err) {
		return nil, nil // Without /proc, only the devices can be compared.
	}
	if err != nil {
		return nil, fmt.Errorf("read the mount table: %w", err)
	}
	points := make(map[string]bool, len(mounts))
	for _, mount := range mounts {
		points[mount.Mountpoint] = true
	}
	return points, nil
}
