package txn

import (
	"errors"
	"hash/crc32"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
)

// Ports lie below the range that systems hand out to clients.
const (
	firstPort  = 10000
	portsEach  = 10
	portBlocks = 2200
)

// AssignPort gives the worktree a block of ports, unless it has a block that no other worktree uses.
// It does not check that the ports are free, so another program may be using them.
func (tx *Tx) AssignPort(tree *view.Tree) error {
	port, err := tx.portFor(tree)
	if err != nil {
		return err
	}
	return tx.UpdateRecord(tree, func(stored *state.Worktree) { stored.Port = port })
}

func (tx *Tx) portFor(tree *view.Tree) (int, error) {
	taken := map[int]bool{}
	for _, other := range tx.AllTrees() {
		if other != tree {
			taken[other.Record().Port] = true
		}
	}
	if own := tree.Record().Port; own != 0 && !taken[own] {
		return own, nil
	}
	// Each repository starts at a block of its own, so that two rarely collide.
	start := int(crc32.ChecksumIEEE([]byte(tx.w.Repo.Common)) % portBlocks)
	for i := range portBlocks {
		if port := firstPort + (start+i)%portBlocks*portsEach; !taken[port] {
			return port, nil
		}
	}
	return 0, errors.New("every block of ports is taken: remove some worktrees")
}
